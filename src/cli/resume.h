/* Lets a bisection that was stopped go on where it was. */
#pragma once

#include "cli/search.h"

/* Gives the Trials the journal of the same search, with what it holds if the Recipes at the `ends`
 * would still run the same programs. Returns NULL, with a note, if none can be kept. */
Journal *resume_start(Invocation *invocation, Trials *trials, Recipe *const ends[2]);

/* Forgets a search that `finished`; of any other, says how to go on. `journal` may be NULL. */
void resume_finish(Invocation *invocation, Trials *trials, Journal *journal, bool finished);
