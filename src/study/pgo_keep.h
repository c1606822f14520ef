/* What an instrumented build in the user's folder could destroy and no later build brings back:
 * notes, counts, and compiled files, whose flags or profile may be long gone. */
#pragma once

#include "base/error.h"

/* Copies such files from under each of `folders` into `kept`, by their full paths. It appears whole
 * or not at all. Whatever lies under `cache` is passed over. */
bool pgo_keep(const char *kept, const char *const *folders, const char *cache, GError **error);

/* Removes the instrumented files that are new in the current folder, puts back what was removed or
 * replaced, and then removes `kept`, unless that failed. Files changed after `until` are the user's
 * newer work, and stay. */
bool pgo_put_back(const char *kept, const char *cache, time_t until, GError **error);
