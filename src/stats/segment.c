/* One level of a series. */
#include "stats/changepoint.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Of a standard normal variable that is clamped to its quartiles. */
#define WINSORIZED_STDDEV 0.5466
/* With fewer points, a segment's own noise is not to be trusted. */
#define FEW_POINTS 12

/* The trimmed mean and its error follow Yuen, "The two-sample trimmed t for unequal population
 * variances", Biometrika 1974. The error grows as for a first-order autoregression. */
Segment segment_of(const double *values, guint start, guint end)
{
    guint count = end - start, trimmed = count == 3 ? 1 : count / 4;
    g_autofree double *copy = g_memdup2(values + start, count * sizeof *values);
    double low = gsl_stats_select(copy, 1, count, trimmed);
    double high = gsl_stats_select(copy, 1, count, count - 1 - trimmed);

    double above_low = 0;
    for (guint i = 0; i < count; i++)
        above_low += copy[i] = CLAMP(values[start + i], low, high) - low;
    double mean = above_low / count, squares = 0, products = 0;
    for (guint i = 0; i < count; i++) {
        squares += (copy[i] - mean) * (copy[i] - mean);
        products += i ? (copy[i] - mean) * (copy[i - 1] - mean) : 0;
    }
    double stddev = count > 1 ? sqrt(squares / (count - 1)) : 0;
    double correlation = squares > 0 ? CLAMP(products / squares, 0, 0.9) : 0;
    double kept = count - 2 * trimmed;
    return (Segment){
        .start = start,
        .end = end,
        .earliest = start,
        .latest = start,
        .level = low + (above_low - trimmed * (high - low)) / kept,
        .noise = stddev / WINSORIZED_STDDEV,
        .error = stddev * sqrt(count * (1 + correlation) / (1 - correlation)) / kept,
    };
}

static double relative_error(const Segment *segment, const Segment *other)
{
    guint count = segment->end - segment->start;
    double borrowed = count < FEW_POINTS ? other->noise / other->level / sqrt(count) : 0;
    return fmax(segment->error / segment->level, borrowed);
}

Interval segment_ratio(const Segment *before, const Segment *after, double alpha)
{
    double ratio = after->level / before->level;
    if (!(before->level > 0 && after->level > 0))
        return (Interval){ratio, 0, INFINITY};
    guint points = before->end - before->start + after->end - after->start;
    double error = hypot(relative_error(before, after), relative_error(after, before));
    double margin = exp(error * gsl_cdf_tdist_Qinv(alpha / 2, fmax(1, points / 2.0 - 2)));
    return (Interval){ratio, ratio / margin, ratio * margin};
}

bool segment_admits(const Segment *segment, double value, double tolerance)
{
    double allowed = fmax(tolerance * fabs(segment->level), 4 * segment->noise);
    return fabs(value - segment->level) <= allowed;
}
