/* Quick estimates that steer a search. They promise no error rate: verdicts come from the judge. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A log ratio and its standard error, which is infinite while nothing is known. */
typedef struct {
    double change, error;
} Effect;

/* From the log ratios of pairs. `noises` are the spreads that prevailed when each was run: calm
 * pairs count for more, and they stand in while the pairs are too few to show their own. */
Effect effect_typical(const double *log_ratios, const double *noises, size_t count);

/* The same for the ratio of the means, which sees rare stalls and needs many more pairs. */
Effect effect_of_means(const double *before, const double *after, size_t count, double noise);

/* What one Gaussian measurement tells, in nats, about a yes-or-no question whose answer is yes
 * with `probability` and then shifts the measurement by `separation` standard deviations. */
double information_gain(double probability, double separation);
