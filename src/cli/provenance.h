/* What a saved result says about how it was made, so that it can be bundled and replayed. */
#pragma once

#include "cli/command.h"

/* The JSON key `recipe`, if the command measured anything. It leaves out the output options,
 * the values of --env, and --via. */
void provenance_record_recipe(Invocation *invocation);

/* The JSON key `programs`, once the Subjects have run. */
void provenance_record_sides(Invocation *invocation, const Lab *lab, const GPtrArray *subjects);

/* Whether a recipe may hold the option. */
bool option_is_replayable(const char *name);
