#include "stats/effect.h"

#include "stats/summary.h"
#include <glib.h>
#include <math.h>

/* The usual noise counts for as much as this many pairs of one's own. */
static const double BORROWED_PAIRS = 4;

/* How many times the prevailing noise the pairs scatter about `centre`. */
static double relative_spread(const double *log_ratios, const double *noises, size_t count,
                              double centre)
{
    g_autofree double *distances = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(log_ratios[i] - centre) / noises[i];
    double own = median_of(distances, count) / 0.6745, weight = (double)count - 1;
    return sqrt((BORROWED_PAIRS + weight * own * own) / (BORROWED_PAIRS + weight));
}

/* Huber 1964, "Robust estimation of a location parameter", by reweighting from the median. */
Effect effect_typical(const double *log_ratios, const double *noises, size_t count)
{
    /* One pair cannot show that it is an outlier. */
    if (count < 2)
        return (Effect){0, INFINITY};
    double centre = median_of(log_ratios, count), precision = 0;
    double spread = relative_spread(log_ratios, noises, count, centre);
    for (int round = 0; round < 5; round++) {
        double sum = 0;
        precision = 0;
        for (size_t i = 0; i < count; i++) {
            double scale = spread * noises[i];
            double weight = fmin(1, 1.345 * scale / fabs(log_ratios[i] - centre)) / (scale * scale);
            sum += weight * log_ratios[i];
            precision += weight;
        }
        centre = sum / precision;
    }
    /* Timings have heavier tails than the normal law that the scale assumes. And a burst can hit
     * the same side of two or three pairs alike, so a large change is only roughly known at first.
     */
    return (Effect){centre, hypot(1.15 / sqrt(precision), centre / pow(count, 2.5))};
}

/* The delta method for a ratio estimator: Cochran 1977, "Sampling Techniques", chapter 6. */
Effect effect_of_means(const double *before, const double *after, size_t count, double noise)
{
    if (count < 2)
        return (Effect){0, INFINITY};
    double mean_before = summary_of(before, count).mean, mean_after = summary_of(after, count).mean;
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += pow(after[i] / mean_after - before[i] / mean_before, 2);
    /* Pairs without a stall look calm, so the spread is never taken to be below the usual one. */
    double scale = fmax(noise, sqrt(squares / (count - 1)));
    return (Effect){log(mean_after / mean_before), scale / sqrt(count)};
}

/* The mutual information of answer and measurement (Lindley 1956, "On a measure of the
 * information provided by an experiment"), by the trapezoid rule over the noise. */
double information_gain(double probability, double separation)
{
    double yes = probability, no = 1 - probability;
    if (!(yes > 1e-9 && no > 1e-9 && separation > 0))
        return 0;
    double gain = 0, total = 0;
    for (int step = -6; step <= 6; step++) {
        double z = 0.75 * step, weight = exp(-z * z / 2);
        double other_answer = exp(-separation * (z + separation / 2));
        gain -= weight * (yes * log(yes + no * other_answer) + no * log(no + yes * other_answer));
        total += weight;
    }
    return fmax(0, gain / total);
}
