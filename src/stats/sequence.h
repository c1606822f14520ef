/* Confidence sequences: intervals that hold however often they are looked at.
 * Each misses with probability at most `alpha`, and is unbounded while the data are too few. */
#pragma once

#include "stats/summary.h"

/* For the mean of independent values. */
Interval sequence_mean(const double *values, size_t count, double alpha);

/* For the centre of values that are symmetric about it, such as the log ratios of pairs run in
 * random order. Heavy tails and changing noise cost it little. Values are in time order. */
Interval sequence_centre(const double *values, size_t count, double alpha);

/* For mean(after) / mean(before), from paired values. */
Interval sequence_ratio_of_means(const double *before, const double *after, size_t count,
                                 double alpha);
