#include "measure/apart.h"

#include <math.h>

bool verdicts_are_apart(const Verdict *a, const Verdict *b)
{
    const Verdict *upper = a->ratio > b->ratio ? a : b, *lower = upper == a ? b : a;
    return log(upper->ratio / lower->ratio) >
           hypot(log(upper->ratio / upper->low), log(lower->high / lower->ratio));
}
