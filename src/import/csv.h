/* A table as people save it: separated by commas, semicolons, tabs or bars, with decimal points
 * or commas, perhaps under a title, with empty rows, comments or no header at all. */
#pragma once

#include "base/error.h"

typedef struct CsvTable CsvTable;

/* The table has at least one row. Errors start with the name and the line. */
CsvTable *csv_table_parse(const char *text, size_t size, const char *name, GError **error);
/* The same without a copy: it overwrites `text`, which must outlive the table. */
CsvTable *csv_table_split(char *text, const char *name, GError **error);
void csv_table_free(CsvTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CsvTable, csv_table_free)

guint csv_table_columns(const CsvTable *table);
guint csv_table_rows(const CsvTable *table); /* the header left out */

/* False if the first row already holds numbers; every header is then "". */
bool csv_table_has_header(const CsvTable *table);
const char *csv_table_header(const CsvTable *table, guint column);

/* The column headed by the first of `names` ("value|time|mean") that there is, or -1. Letter case,
 * spaces, dashes and underscores do not count, nor does a unit such as "(ms)" at the end. */
int csv_table_find(const CsvTable *table, const char *names);

/* The unit at the end of a header such as "time (ms)", "time [ms]" or "time_ms", or NULL.
 * If `title` is not NULL it gets the rest of the header. Free both. */
char *csv_table_unit(const CsvTable *table, guint column, char **title);

/* Trimmed; "" where the row is short. Valid as long as the table. */
const char *csv_table_text(const CsvTable *table, guint row, guint column);

/* NaN for an empty cell or one such as "NA". Fails, naming the line and the cell, for other text
 * and for a number such as "1,234" if nothing in the file settles what its comma means. */
bool csv_table_number(const CsvTable *table, guint row, guint column, double *value,
                      GError **error);

/* Whether most of the column's filled cells are numbers. */
bool csv_table_is_numeric(const CsvTable *table, guint column);

/* The row's line in the file, from 1, for messages. */
guint csv_table_line(const CsvTable *table, guint row);
