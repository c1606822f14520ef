/* What `bisect` and `factors` share. */
#pragma once

#include "cli/command.h"
#include "study/workshop.h"

typedef bool SearchWork(Invocation *invocation, Trials *trials, void *data, GError **error);

/* Calls `work` with Trials whose candidates come from `make`, then runs --cleanup whatever
 * happened. Both functions get `data`. */
bool invocation_search(Invocation *invocation, const GPtrArray *patterns, RecipeMaker *make,
                       SearchWork *work, void *data, GError **error);

/* Whether `{name}` occurs in any of the Recipes, other than in its display name. */
bool recipes_mention(const GPtrArray *recipes, const char *name);
