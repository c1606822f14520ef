/* Both sides of a pair at once on one core, where the kernel gives them alternating slices of a
 * few milliseconds. Whatever slows the core then slows both alike. */
#pragma once

#include "measure/sampler.h"

/* Takes `plain`, a Sampler on this machine. Each Subject is first run alone, and is refused with
 * an error unless it only computes and its data fit in the core's cache. */
Sampler *sampler_new_lockstep(Sampler *plain);
