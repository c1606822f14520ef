/* Why a function's time changed. Private to the blame. */
#pragma once

#include "study/blame.h"

/* Sets the kind, reason and caller of a Cause that stands for the Routines flagged in `members`. */
void reason_decide(Cause *cause, const Matching *matching, const bool *members,
                   const Circumstances *circumstances);
