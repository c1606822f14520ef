/* Bundles on the command line, for `bundle` and `report`. */
#pragma once

#include "cli/command.h"

/* The result in a bundle or in a JSON export. */
json_object *saved_result_load(const char *path, GError **error);

/* Whether any operand is a bundle. */
bool names_a_bundle(const Invocation *invocation);

/* Shows one bundle, or compares two. The other of two may be a plain saved result. */
bool show_bundles(Invocation *invocation, GError **error);

/* Shows the recipe's commands, asks, and becomes the whyslower that runs them. */
bool replay_bundle(Invocation *invocation, GError **error);
