/* A program or library in a side's copy that can be relinked. */
#pragma once

#include "build/links.h"
#include "build/workspace.h"

typedef struct {
    Workspace *workspace;
    char *name; /* its path in the copy */
    Link *link;
    char *reference;    /* relinked with nothing moved */
    GHashTable *pieces; /* NULL if the linker shuffles by itself */
} Target;

/* How the functions of two files compare. */
typedef struct {
    guint functions, moved;
} Movement;

/* Whether the wrappers saw the link that made the file. */
bool target_is_known(const Workspace *workspace, const char *name);

/* Builds the side again if its functions need sections of their own. Adds to `notes` if they can
 * only move an object file at a time. */
Target *target_open(Workspace *workspace, const char *name, GPtrArray *notes, GError **error);
void target_free(Target *target);

/* Writes into `folder` the object that a link in this layout needs, and its script to
 * `script_stem`.ld. Returns the linker's arguments.
 * `other` is the same file of the other side, or NULL. */
GStrv target_arrange(const Target *target, const Target *other, guint32 seed, const char *folder,
                     const char *script_stem, GError **error);

/* Fails unless the variant holds the instructions of the reference. */
bool target_check(const Target *target, const char *variant, Movement *movement, GError **error);
