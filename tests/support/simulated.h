/* A Sampler that runs nothing and has its own clock, for testing statistics and searches. */
#pragma once

#include "measure/sampler.h"
#include "stats/random.h"

/* The seconds that one run of `subject` takes when it starts at `now_s`. */
typedef double SimulatedRun(const Subject *subject, double now_s, gsl_rng *rng, void *data);

Sampler *sampler_new_simulated(SimulatedRun *model, void *data, guint32 seed);
