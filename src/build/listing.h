/* Which files of a directory are its sources. */
#pragma once

#include "base/error.h"

/* Sorted paths relative to `root`: what git tracks there, submodules included, and the other files
 * that it does not ignore, except the state of earlier builds. Needs no repository. */
GPtrArray *listing_of(const char *root, GError **error);

/* Whether a build system keeps its state in this folder, and no sources. */
bool is_build_folder(const char *path);
