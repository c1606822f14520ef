/* `factors --flags`: one source, and two sets of compiler flags. */
#pragma once

#include "cli/command.h"

extern const OptionGroup flag_options;

bool factors_of_flags(Invocation *invocation, const GPtrArray *parameters, GError **error);
