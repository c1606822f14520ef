/* The links that a build made, and repeating them. */
#pragma once

#include "run/launcher.h"

typedef enum { LINKER_GNU, LINKER_LLD, LINKER_MOLD } Linker;

typedef struct {
    char *folder;      /* of its record */
    char *directory;   /* where it ran */
    char *output_path; /* what it made then */
    char *compiler;
    GStrv env;
    GPtrArray *argv; /* without the output, and without a final NULL */
    Linker linker;
} Link;

/* The recorded link that made `file`, which may have been copied or stripped since; or NULL.
 * `moved_tree`, if given, is where the build's `tree` has gone. */
Link *link_that_made(const char *wrappers, const char *file, const char *tree,
                     const char *moved_tree);
void link_free(Link *link);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Link, link_free)

/* Finds out which linker it is, and links once as recorded, to `output` and `output`.map.
 * Code that is generated at link time is kept for link_repeat(). */
bool link_prepare(Link *link, const char *output, GError **error);

/* `more` goes before the recorded arguments. */
bool link_repeat(const Link *link, char *const *more, const char *output, GError **error);

/* The same in two steps, so that links can run side by side. link_finish() closes the Launcher. */
Launcher *link_start(const Link *link, char *const *more, const char *output, GError **error);
bool link_finish(Launcher *launcher, GError **error);
