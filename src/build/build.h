/* Builds a Recipe whose side is a revision or a directory, in a private copy in the cache. */
#pragma once

#include "model/subject.h"

/* A Subject that runs recipe->run in the copy; its --setup has not been run. The copy is ours
 * until we exit or call build_release(), and asking for it again costs next to nothing.
 * With a `train` that is not blank, the build is profile-guided. */
Subject *build_subject(const Recipe *recipe, const char *label, bool through_shell, GError **error);

/* Whether the error says that the build or training command failed, as against a revision that is
 * unknown, a full disk or Ctrl-C. Its message has the side, the end of the log and its path. */
bool error_is_failed_build(const GError *error);

/* Whether build_subject() would have nothing to build. */
bool build_is_cached(const Recipe *recipe);

/* How long the Subject's build took when it was made; 0 if it was not built. */
double build_seconds(const Subject *subject);

/* Lets the cache evict the copy of a Subject that will not be run again. Optional. */
void build_release(const Subject *subject);
