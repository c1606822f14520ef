/* A look at files as they lie in memory now, which is what other tools measure. */
#pragma once

#include "study/compare.h"

/* Call it on a new Comparison of two sides, before it runs and fresh placement moves their files.
 * It makes the first warm-up run, and leaves *look NULL unless that shows the sides to run the
 * same code from different files. */
bool placement_look(Comparison *comparison, Comparison **look, GError **error);

/* Whether the files differ as they lay, and not with fresh placement. `look` may be NULL. */
bool placement_is_cause(const Comparison *look, const Verdict *fresh);
