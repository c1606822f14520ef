/* --setup and --cleanup, for sides whose runs are interleaved. */
#pragma once

#include "measure/lab.h"

/* Runs each Subject's --setup. Where one side's setup undoes another's, as when each builds the
 * same file, marks them so that the Sampler sets a side up again whenever its turn comes. */
bool hooks_set_up(const Lab *lab, const GPtrArray *subjects, GError **error);

/* Runs every --cleanup, also after one has failed. */
bool hooks_clean_up(const Lab *lab, const GPtrArray *subjects, GError **error);
