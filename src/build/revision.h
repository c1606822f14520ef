/* Copies a commit out of a repository without touching its index or its worktrees. */
#pragma once

#include "base/error.h"

/* Fills the existing folder `copy`. Adds to `absent` the submodules that were never checked out. */
bool revision_copy(const char *root, const char *commit, const char *copy, GPtrArray *absent,
                   GError **error);
