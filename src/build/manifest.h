/* The record that makes a finished build reusable: the state of its files and of its inputs. */
#pragma once

#include "base/error.h"

/* `inputs` are from inputs_of(); with NULL the build is never reused. */
bool manifest_write(const char *path, const char *tree, const GPtrArray *inputs, GError **error);

/* Whether the manifest exists, and none of the inputs that it knows of has changed. */
bool manifest_is_current(const char *path);

/* Whether it also knows them all, and the tree's files are as they were. If so, removes what runs
 * have added to the tree since. */
bool manifest_reuse(const char *path, const char *tree);
