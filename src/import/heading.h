/* Which rows of a Grid are its header, and what the headers say. */
#pragma once

#include "import/grid.h"

typedef enum { CELL_MISSING, CELL_NUMBER, CELL_TEXT } CellKind;

/* A number may have a unit after it. */
CellKind cell_kind(const char *text);

/* Whether most filled cells of the column are numbers, judged by a sample from row `first` on. */
bool heading_column_is_numeric(const Grid *grid, guint first, guint column);

/* The header's row, or -1 if there is none. `first_data` gets the first row of the body. */
int heading_find(const Grid *grid, guint *first_data);

/* Whether the row holds nothing but units, as may be put under a header. */
bool heading_is_units_row(const Grid *grid, guint row);

/* The unit at the end of `header`, or NULL; `title` gets the rest. Free both. */
char *heading_split_unit(const char *header, char **title);

/* Lower case, without spaces, dashes and underscores. */
char *heading_key(const char *header);

/* The unit that the last word of a title such as "read throughput" stands for, or NULL. */
const char *heading_implied_unit(const char *title);
