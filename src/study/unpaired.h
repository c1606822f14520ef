/* A Verdict from two sets of measurements that were not interleaved. */
#pragma once

#include "import/benchmark.h"
#include "model/verdict.h"

/* `drift` is how far the machine's speed may have moved between the two, beyond what their own
 * noise shows; 0 says that they were interleaved. A ratio above 1 is worse, also for a rate. */
Verdict judge_unpaired(const Benchmark *before, const Benchmark *after, const Policy *policy,
                       double drift);
