/* The commits between two others, in the repository of the current folder. */
#pragma once

#include "base/error.h"

/* Stands for the uncommitted changes, as if they were one more commit after HEAD. */
#define WORKING_TREE "."

bool is_working_tree(const char *id);

/* The full hashes from `good` to `bad`, each a parent of the next, by first parents wherever those
 * lead back to `good`. Fails, and says why, unless `good` is an ancestor of `bad`. */
GStrv lineage_between(const char *good, const char *bad, GError **error);

/* The same for a text that holds "..", as `git diff` reads it: a missing end is HEAD, and with
 * three dots the line starts where the two forked. */
GStrv lineage_of_range(const char *range, GError **error);

/* For each other parent of `commit`, the lineage (a GStrv) from where it forked from `parent`. */
GPtrArray *lineage_branches(const char *parent, const char *commit, GError **error);

/* "SUBJECT (AUTHOR, DATE)", or NULL. */
char *lineage_title(const char *commit);
