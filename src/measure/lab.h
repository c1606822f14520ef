/* What every study measures with. */
#pragma once

#include "measure/sampler.h"
#include "model/verdict.h"
#include "stats/random.h"

/* Borrows its members. Copy it to measure under another Policy. */
typedef struct {
    Sampler *sampler;
    gsl_rng *rng;
    Policy policy;
} Lab;
