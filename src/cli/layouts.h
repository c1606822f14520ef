/* The option --layouts, for the commands that can vary layouts. */
#pragma once

#include "cli/command.h"
#include "study/layout.h"

extern const OptionGroup layout_options;

/* Refuses a --layouts that cannot work. Call it before anything is built or measured. */
bool layouts_check_options(const Invocation *invocation, GError **error);

/* The study of `side` against the first if --layouts asks for it, or if `unasked` is set and built
 * sides differ. Otherwise NULL. */
LayoutStudy *layouts_study(const Invocation *invocation, const Comparison *as_built, guint side,
                           bool unasked);

/* Studies and explains each later side, if --layouts asks for it. */
void layouts_report(Invocation *invocation, const Comparison *as_built);
