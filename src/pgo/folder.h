/* The gcov files under a folder, and which of them belong to the same object. */
#pragma once

#include "pgo/gcov.h"

typedef struct {
    char *name; /* the object's path in the folder, without a suffix; `a#b` is read as `a/b` */
    char *stored_name; /* the file's path in the folder */
    GcovFile *file;
} GcovEntry;

/* An empty array that owns its GcovEntries. */
GPtrArray *gcov_entries_new(void);
/* Takes `file`. */
GcovEntry *gcov_entries_add(GPtrArray *entries, const char *stored_name, GcovFile *file);

GcovFile *gcov_load(const char *path, GcovKind kind, GError **error);

/* A GcovEntry for each file of that kind, at any depth. */
GPtrArray *gcov_folder_load(const char *folder, GcovKind kind, GError **error);

/* Maps each entry of `wanted` to the one of `offered` that is for the same object, if any. Either
 * folder may start higher up or have been flattened. With `renamed`, what is left over is then
 * paired by its functions. */
GHashTable *gcov_entries_pair(const GPtrArray *wanted, const GPtrArray *offered, bool renamed);

/* How many whole components two paths share at their ends. */
guint path_shared_tail(const char *a, const char *b);
