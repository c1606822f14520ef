/* Two built sides in other layouts. A variant's files take the place of the side's own while it
 * runs, so run paths, wrapper scripts and what --setup made all keep working. */
#pragma once

#include "build/target.h"

typedef struct Variants Variants;

/* `code_files` are those that each side was seen to run. Fails, saying why, if a side has none
 * that can be relinked. Adds to `notes` what will be left as it is. */
Variants *variants_open(Subject *const sides[2], char *const *const code_files[2], GPtrArray *notes,
                        GError **error);

/* Also puts the sides' own files back. */
void variants_free(Variants *variants);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variants, variants_free)

/* Starts linking one side's files. With `movement`, waits and checks that they hold the same code.
 */
bool variants_make(Variants *variants, guint side, guint32 seed, Movement *movement,
                   GError **error);
void variants_drop(Variants *variants, guint32 seed);

/* Waits for all links, so none competes with a run. Seed 0 is the side as built. */
bool variants_install(Variants *variants, guint side, guint32 seed, GError **error);

/* The compiler options that link the side in this layout, a line for each file. What they refer to
 * is put in the cache. */
char *variants_options(Variants *variants, guint side, guint32 seed, GError **error);
