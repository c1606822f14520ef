/* What an instrumented build in the user's folder could destroy and no later build brings back:
 * notes, counts, and programs, whose flags or profile may be long gone. */
#pragma once

#include "base/error.h"

/* Keeps such files from under each of `folders` in a new folder beside `stem`, by their full paths,
 * and returns it. It outlasts a kill. */
char *pgo_keep(const char *stem, const char *const *folders, GError **error);

/* Puts back what the build removed or replaced, then removes `kept`. After a failure it stays. */
bool pgo_put_back(const char *kept, GError **error);
