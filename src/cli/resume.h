/* Lets a bisection that was stopped go on where it was. */
#pragma once

#include "cli/search.h"

/* Gives the Trials the journal of the same search, with what it holds if the Recipes would still
 * run the same programs. They are those of the two ends and, between them, of every candidate whose
 * id may come to mean something else. Returns NULL if no journal can be kept. */
Journal *resume_start(Invocation *invocation, Trials *trials, const GPtrArray *recipes);

/* Forgets a search that `finished`; of any other, says how to go on. `journal` may be NULL. */
void resume_finish(Invocation *invocation, Trials *trials, Journal *journal, bool finished);
