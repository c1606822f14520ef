/* Separated text as rows of cells, before anything is known about headers or numbers. */
#pragma once

#include "base/error.h"

typedef struct {
    guint32 first_cell, cells;
    guint32 line;
} GridRow;

typedef struct {
    char separator;
    char *text;      /* borrowed: every cell, each with a NUL after it */
    GArray *offsets; /* of guint32: where each cell starts in `text` */
    GArray *rows;    /* of GridRow; empty rows, rules and comments are left out */
} Grid;

/* Finds the separator, and splits. The cells overwrite `text`, which must outlive the Grid. */
Grid *grid_parse(char *text, const char *name, GError **error);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

const GridRow *grid_row(const Grid *grid, guint row);
/* "" beyond the end of the row. */
const char *grid_cell(const Grid *grid, guint row, guint column);
