/* A side's files: a git revision, or a directory without what git ignores. */
#pragma once

#include "base/error.h"

typedef struct {
    char *root;        /* the folder that is copied: the top of the repository, or the directory */
    char *prefix;      /* where commands run, relative to the copy; "" or "sub/folder/" */
    char *commit;      /* NULL for a directory */
    char *digest;      /* of the content */
    char *kept;        /* where source_keep() put a directory's files, or NULL */
    GPtrArray *files;  /* of a directory, relative to `root` */
    GPtrArray *absent; /* submodules that the last copy left empty, as the checkout has them */
} Source;

/* Whether `side` names one or the other, without reading its files. */
bool source_check(const char *side, GError **error);

Source *source_open(const char *side, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* Makes later copies of a directory come from `folder`, which is filled if it is missing, so that
 * the original is free to change. Fails if it has changed already. */
bool source_keep(Source *source, const char *folder, GError **error);

/* Makes the folder `copy`, submodules included. Writes nothing anywhere else. */
bool source_copy(Source *source, const char *copy, GError **error);
