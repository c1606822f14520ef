/* What a build learnt from outside its folder, as the watcher in the shim recorded it. */
#pragma once

#include "base/error.h"

/* Lists of a Sight, a path and its stamp. NULL if the build may have had other inputs. */
GPtrArray *inputs_of(const char *folder);

/* Whether the build was ended because it would not work under the watcher. */
bool inputs_were_given_up(const char *folder);

/* One more such list. */
GStrv input_as_it_is(const char *path);

/* Whether the path of such a list still has its stamp. */
bool input_holds(char *const *input);

/* The words of Make rules, without their targets. */
GPtrArray *rule_prerequisites(const char *rules);
