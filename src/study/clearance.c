/* A gate fails wrongly if any one benchmark does, so those chances add up and must be divided. It
 * passes wrongly only if every benchmark that regressed does, so this one need not be: an
 * intersection-union test (Berger 1982, "Multiparameter hypothesis testing and acceptance
 * sampling"). */
#include "study/clearance.h"

#include "measure/judge.h"

/* With fewer, a stall in one run of ten would go unseen more than once in a hundred. */
enum { FEWEST_PAIRS = 45 };

bool is_cleared(const Dataset *dataset, const Policy *policy)
{
    return dataset_pairs(dataset) >= MAX(FEWEST_PAIRS, policy->min_pairs) && !policy->precision &&
           judge_dataset(dataset, 1, policy).high <= 1 + policy->threshold;
}
