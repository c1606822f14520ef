/* A Sampler on another machine (--via). Sides are built here and sent when they first run. */
#pragma once

#include "base/json.h"
#include "measure/sampler.h"

/* `extras` (ending with NULL) are further files and folders to send; it is borrowed.
 * `patience_s` is as for via_open(). */
Sampler *sampler_new_remote(const char *via_command, char *const *extras, double patience_s,
                            GError **error);

/* For the JSON key `machine`. It names no host. */
json_object *remote_describe(const Sampler *remote);
