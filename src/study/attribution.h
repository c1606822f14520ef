/* Intervals for the parts of a difference in time. Pure. */
#pragma once

#include "model/dataset.h"
#include "model/verdict.h"
#include "stats/summary.h"

/* One value for each side of each pair, in time order. */
typedef struct {
    const double *sides[2];
    guint count;
} Paired;

/* The chance of error that one analysis may spend. */
typedef struct {
    double sequential; /* on intervals that hold however often they are looked at */
    double this_look;  /* on those that hold for one look */
} ErrorBudget;

/* For the time that NEW adds to a run, all functions together. */
Interval attribute_whole(Paired whole, ErrorBudget budget);

/* For the time that NEW adds to one part of `whole`, whose own interval is `whole_added`.
 * `hit_s` is the time that one sample stands for. Misses with probability `alpha` in one look,
 * unless `whole_added` misses. */
Interval attribute_part(Paired part, Paired whole, Interval whole_added, double hit_s,
                        double alpha);

/* For the time that NEW adds outside user mode, from CPU times and the user-mode samples of the
 * same runs. Far more precise than the kernel's own split, if the sampler misses no user time. */
Interval attribute_unsampled(Paired cpu, Paired sampled, double alpha);

/* The time of timed runs, by where it went. All in seconds of the metric, for one run. */
typedef struct {
    double before_s;             /* OLD's */
    Interval added;              /* NEW's less OLD's */
    Interval user, kernel, wait; /* the parts of `added` */
    double cpu_s[2];
    double faults[2], switches[2];
    double cores; /* what CPU time was divided by: the cores that were kept busy. Below 1 only
                     where other programs took the rest of the core */
} CoarseSplit;

/* The kernel splits CPU time between user mode and itself by ticks of about this length. */
static const double usual_tick_s = 0.004;

/* Whether the metric is a time that a profile can explain. */
bool attribution_covers(Metric metric);

/* From a Dataset of two sides. The intervals hold together, however often they are looked at.
 * `core_share` is the part of a core that a program got while computing: 1 on a quiet machine, or
 * if the wall times go without what was stolen. */
CoarseSplit attribute_coarsely(const Dataset *dataset, const Policy *policy, double core_share,
                               double alpha);

/* The overlap of two intervals that both hold, around the estimate of `preferred`. It is `fallback`
 * if they do not overlap or `preferred` is unbounded. */
Interval interval_overlap(Interval fallback, Interval preferred);
bool interval_excludes_zero(Interval interval);
Interval interval_scaled(Interval interval, double factor);
