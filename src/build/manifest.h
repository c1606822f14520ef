/* The record that makes a finished build reusable: the state of its files and of its inputs. */
#pragma once

#include "base/error.h"

/* `inputs` is a set of paths outside `tree`. */
bool manifest_write(const char *path, const char *tree, GHashTable *inputs, double seconds,
                    GError **error);

/* Whether the manifest exists and nothing that it lists has changed. If so and `tidy` is set,
 * removes what runs have added to the tree since. `seconds` may be NULL. */
bool manifest_holds(const char *path, const char *tree, bool tidy, double *seconds);
