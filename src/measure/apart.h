#pragma once

#include "model/verdict.h"

/* Whether two independent Verdicts show different ratios. Both are uncertain, so the gap must
 * clear their facing margins, added in squares (Zou and Donner, Statistics in Medicine, 2008). */
bool verdicts_are_apart(const Verdict *a, const Verdict *b);
