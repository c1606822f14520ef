#include "stats/random.h"

gsl_rng *random_new(guint32 seed)
{
    gsl_rng *rng = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(rng, seed);
    return rng;
}
