/* Rewrites a profile for the receiver's build. */
#pragma once

#include "pgo/check.h"

/* Mends the repairable misfits in the sender's counts, in memory. Returns the result as a side
 * whose files have the receiver's names, and the receiver's notes wherever they now fit. */
PgoSide *pgo_repair(const PgoCheck *check);
