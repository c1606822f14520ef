/* Builds a Recipe whose side is a revision or a directory, in a private copy in the cache. */
#pragma once

#include "model/subject.h"

/* A Subject that runs recipe->run in the copy; its --setup has not been run. The copy is ours
 * until we exit, and asking for it again costs next to nothing.
 * With a `train` that is not blank, the build is profile-guided. */
Subject *build_subject(const Recipe *recipe, const char *label, bool through_shell, GError **error);

/* Whether the error says that the build or training command failed, as against a revision that is
 * unknown, a full disk or Ctrl-C. Its message has the side, the end of the log and its path. */
bool error_is_failed_build(const GError *error);

/* A digest of the Recipe's sources, commands and environment; NULL if the side cannot be read. */
char *build_key(const Recipe *recipe);

/* Whether the cache has the build with this key, and nothing that it is known to have read has
 * changed since. */
bool build_is_current(const char *key);
