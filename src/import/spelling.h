/* Names that were typed in more than one way. */
#pragma once

#include "import/csv.h"
#include "model/history.h"

/* The same for names that differ only in letter case, the form of a character or a full stop at
 * the end. Options keep their case, since `ls -l` is not `ls -L`. */
char *spelling_key(const char *name);

/* Maps each slip in a column to the usual spelling, which has at least twice its rows. Spellings
 * that are about as common as each other may be two benchmarks. Valid as long as the table. */
GHashTable *spelling_slips(const CsvTable *table, guint column);

/* Moves readings to the series of another spelling, if the two never share a commit. */
void spelling_join_series(History *history);
