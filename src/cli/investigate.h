/* From a verdict to its causes, for every command that ends with two sides to explain. */
#pragma once

#include "cli/command.h"
#include "study/compare.h"

extern const OptionGroup causes_options; /* --no-explain --profiler --profile-time */

/* Adds the causes of a finished Comparison of two Subjects to the Invocation's Report, in words
 * and as the document's `causes`. The verdict should be in the Report already: it is printed
 * first. The Subjects must still be runnable. Honours --no-explain, --via and --layouts where the
 * command has them. What cannot be found out becomes a note; Ctrl-C is the only error. */
bool investigate_causes(Invocation *invocation, const Comparison *comparison, GError **error);
