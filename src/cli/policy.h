/* From the verdict and measuring options to a Policy, and from verdicts to the exit status. */
#pragma once

#include "cli/command.h"

bool policy_from_arguments(const Arguments *arguments, Policy *policy, GError **error);

/* Whether a verdict in the Report meets --fail-if. */
bool gate_fails(const Arguments *arguments, const Report *report);
