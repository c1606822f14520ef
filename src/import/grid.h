/* Separated text as rows of cells, before anything is known about headers or numbers. */
#pragma once

#include "base/error.h"

/* There may be tens of millions. Each figure is below TEXT_LIMIT. */
typedef struct {
    guint64 start : 30; /* in the text; for a wide row, in the offsets */
    guint64 line : 31;
    guint64 cells : 3; /* 0 for a wide row */
} GridRow;

typedef struct {
    char separator;
    char *text;      /* borrowed: every cell, each with a NUL after it */
    GArray *offsets; /* of guint32: for each wide row, its count of cells and where each starts */
    GArray *rows;    /* of GridRow; empty rows, rules and comments are left out */
} Grid;

/* Finds the separator, and splits. The cells overwrite `text`, which must outlive the Grid. */
Grid *grid_parse(char *text, const char *name, GError **error);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

guint grid_cells(const Grid *grid, guint row);
/* In the file, from 1. */
guint grid_line(const Grid *grid, guint row);
/* "" beyond the end of the row. */
const char *grid_cell(const Grid *grid, guint row, guint column);
