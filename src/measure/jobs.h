/* Independent comparisons on several Samplers at once (--jobs). A job keeps one Sampler from start
 * to end, so both runs of a pair always share a machine. */
#pragma once

#include "measure/lab.h"

/* Measures with `lab` alone, which stays valid as long as the Lab that it came from. Jobs run in
 * threads: build beforehand, write only to the job's own part of `data`, and fill no Report. */
typedef bool Job(const Lab *lab, guint index, void *data, GError **error);

/* How many jobs run at once; 1 for an ordinary Sampler, whose jobs run in the calling thread. */
guint jobs_width(const Lab *lab);

/* Runs jobs 0 to `count` - 1, each on the next free Sampler. After a failure none is started, and
 * the first error is returned once the others have ended. Job i below jobs_width() always gets
 * Sampler i: to return to a Comparison in later rounds, run one job for each Sampler. */
bool jobs_run(const Lab *lab, guint count, Job *job, void *data, GError **error);

/* A Sampler that jobs_run() can spread over `members`, which it takes. Used directly, it measures
 * on the first member and runs --setup and --cleanup on all. */
Sampler *sampler_new_pool(Sampler *const *members, guint count, gsl_rng *rng);
