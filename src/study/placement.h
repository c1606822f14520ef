/* A look at files as they lie in memory now, which is what other tools measure. */
#pragma once

#include "study/compare.h"

/* Call it before anything else runs the sides, since fresh placement moves their files.
 * Leaves *look NULL, after one run of each, unless they run the same code from different files. */
bool placement_look(const Lab *lab, Subject *before, Subject *after, Comparison **look,
                    GError **error);

/* Whether the files differ as they lay, and not with fresh placement. `look` may be NULL. */
bool placement_is_cause(const Comparison *look, const Verdict *fresh);
