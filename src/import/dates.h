/* A column of dates, however they are spelled. */
#pragma once

#include "import/csv.h"

/* Whether the first filled cell is a date. Plain numbers are not. */
bool dates_in_column(const CsvTable *table, guint column);

/* Seconds since 1970 for each row, NaN where the cell is empty; a plain number stays as it is.
 * Fails if a cell is no date, or if the order of the rows depends on whether 01/02 is in January
 * and they are in order neither way. */
double *dates_read(const CsvTable *table, guint column, const char *name, GError **error);
