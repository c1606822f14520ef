/* A robust search proposes changes on a logarithmic scale. Those that are too small, too weak for
 * the noise beside them, or the edges of a burst are then dropped, and the rest placed exactly. */
#include "stats/changepoint.h"

#include "stats/partition.h"
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#define NOISE_WINDOW 48
#define PLACEMENT_REACH 40
/* Positions whose log-likelihood is within this of the best are plausible. About 95%: Siegmund,
 * "Confidence sets in change-point problems", International Statistical Review 1988. */
#define PLAUSIBLE 3.7

typedef struct {
    double *values; /* logarithms */
    double *noise;  /* around each value */
    guint count;
    double tolerance; /* as a logarithm */
    double penalty;   /* for one change, in squared standard errors */
    guint max_burst;
    double wander; /* see measure_wander() */
} Series;

#define SEGMENT(segments, index) (&g_array_index(segments, Segment, index))

/* Series that touch zero get asinh, which is a logarithm away from zero and straight near it. */
static double *logarithms(const double *values, guint count)
{
    double *logs = g_new(double, count);
    bool positive = gsl_stats_min(values, 1, count) > 0;
    guint nonzero = 0;
    for (guint i = 0; i < count && !positive; i++)
        if (values[i] != 0)
            logs[nonzero++] = fabs(values[i]);
    double typical = nonzero ? gsl_stats_select(logs, 1, nonzero, nonzero / 2) : 1;
    for (guint i = 0; i < count; i++)
        logs[i] = positive ? log(values[i]) : asinh(CLAMP(values[i] / typical * 100, -1e99, 1e99));
    return logs;
}

/* From the differences between neighbours, which steps hardly touch. Their upper quartile, unlike
 * their median, is not zero when a coarse clock makes most values equal. */
static double noise_between(const double *values, guint start, guint end, double *scratch)
{
    guint count = end - start - 1;
    for (guint i = 0; i < count; i++)
        scratch[i] = fabs(values[start + i + 1] - values[start + i]);
    return count ? gsl_stats_select(scratch, 1, count, (count - 1) * 3 / 4) / (1.1503 * M_SQRT2)
                 : 0;
}

/* The noise of the whole series, except where that of a stretch is clearly another. */
static double *local_noise(const double *values, guint count, double least)
{
    g_autofree double *scratch = g_new(double, count);
    double *noise = g_new(double, count);
    /* A few differences often understate it. */
    double overall = fmax(least, noise_between(values, 0, count, scratch) * (1 + 7.0 / count));
    for (guint start = 0, end; start < count; start = end) {
        end = count - start < 2 * NOISE_WINDOW ? count : start + NOISE_WINDOW;
        double local = fmax(least, noise_between(values, start, end, scratch));
        bool differs = end - start < count && (local > 2 * overall || local < overall / 2);
        for (guint i = start; i < end; i++)
            noise[i] = differs ? local : overall;
    }
    return noise;
}

static double noise_within(const Series *series, const Segment *segment)
{
    return series->noise[segment->start + (segment->end - segment->start) / 2];
}

static Segment describe(const Series *series, guint start, guint end)
{
    Segment segment = segment_of(series->values, start, end);
    /* The search picks runs that happen to be tight, so their own noise is too low. */
    double noise = noise_within(series, &segment);
    segment.noise = fmax(segment.noise, noise);
    segment.error = fmax(segment.error, noise / sqrt(end - start));
    return segment;
}

/* How much less a long run of values tells than their noise suggests, since each depends on the
 * one before. Only long segments show it, so all share one estimate. */
static void measure_wander(Series *series, const GArray *segments)
{
    double sum = 0, weights = 0;
    for (guint i = 0; i < segments->len; i++) {
        const Segment *segment = SEGMENT(segments, i);
        double length = segment->end - segment->start;
        sum += length * length * segment->error * sqrt(length) / noise_within(series, segment);
        weights += length * length;
    }
    series->wander = sum / weights;
}

static double level_error(const Series *series, const Segment *segment)
{
    double length = segment->end - segment->start;
    return fmax(segment->error, series->wander * noise_within(series, segment) / sqrt(length));
}

/* At least 1 for two levels that differ both clearly and by enough to matter. */
static double strength(const Series *series, const Segment *left, const Segment *right)
{
    double needed =
        sqrt(series->penalty) * hypot(level_error(series, left), level_error(series, right));
    /* However much the values depend on each other, a level is known as well as one value. */
    needed = fmin(needed, 3.5 * fmax(left->noise, right->noise));
    /* Joined steps of a slope look like wandering noise, which would go on to swallow the rest. */
    needed = fmin(needed, 6 * fmax(noise_within(series, left), noise_within(series, right)));
    return fabs(right->level - left->level) / fmax(series->tolerance, needed);
}

/* Joins neighbours at each weak change that has no weaker one beside it. */
static bool drop_weakest(const Series *series, GArray *segments)
{
    g_autofree double *strengths = g_new(double, segments->len + 1);
    strengths[0] = strengths[segments->len] = INFINITY;
    for (guint i = 1; i < segments->len; i++)
        strengths[i] = strength(series, SEGMENT(segments, i - 1), SEGMENT(segments, i));

    guint kept = 0, before = segments->len;
    for (guint i = 0; i < before; i++) {
        Segment segment = *SEGMENT(segments, i);
        double next = strengths[i + 1];
        if (next < 1 && next <= strengths[i] && next <= strengths[i + 2])
            segment = describe(series, segment.start, SEGMENT(segments, ++i)->end);
        *SEGMENT(segments, kept++) = segment;
    }
    g_array_set_size(segments, kept);
    return kept < before;
}

/* The segment in which the series is back from a burst that follows `first`, or else `first`. */
static guint burst_end(const Series *series, const GArray *segments, guint first)
{
    const Segment *left = SEGMENT(segments, first);
    for (guint last = first + 2; last < segments->len; last++) {
        const Segment *right = SEGMENT(segments, last);
        guint length = right->start - left->end;
        if (length > series->max_burst)
            break;
        if (4 * length <= right->end - left->start && strength(series, left, right) < 1)
            return last;
    }
    return first;
}

static bool drop_bursts(const Series *series, GArray *segments)
{
    guint kept = 0, before = segments->len;
    for (guint first = 0, last; first < before; first = last + 1) {
        Segment segment = *SEGMENT(segments, first);
        last = burst_end(series, segments, first);
        if (last > first)
            segment = describe(series, segment.start, SEGMENT(segments, last)->end);
        *SEGMENT(segments, kept++) = segment;
    }
    g_array_set_size(segments, kept);
    return kept < before;
}

/* Minus the log-likelihood under Student's t with four degrees of freedom, bounded so that a
 * spike belongs to neither level. */
static double misfit(double value, double level, double noise)
{
    double z = (value - level) / noise;
    return 2.5 * log1p(fmin(z * z, 64) / 4);
}

/* Of the distribution whose density is exp(-cost). It is off by less than the likeliest point. */
static guint median_position(const double *costs, guint count, double least)
{
    double total = 0, sum = 0;
    for (guint i = 0; i < count; i++)
        total += exp(least - costs[i]);
    guint median = 0;
    while (median + 1 < count && (sum += exp(least - costs[median])) < 0.501 * total)
        median++;
    return median;
}

/* Places the change between two neighbours, and finds its range. */
static void place_change(const Series *series, Segment *left, Segment *right)
{
    guint found = right->start;
    guint first = found - MIN(PLACEMENT_REACH, (found - left->start) / 2);
    guint count = found + MIN(PLACEMENT_REACH, (right->end - found) / 2) - first + 1;
    double noise = 0.8 * fmax(left->noise, right->noise);
    double costs[2 * PLACEMENT_REACH + 1] = {0}, least = 0;
    for (guint i = 1; i < count; i++) {
        double value = series->values[first + i - 1];
        costs[i] =
            costs[i - 1] + misfit(value, left->level, noise) - misfit(value, right->level, noise);
        least = fmin(least, costs[i]);
    }
    left->end = first + median_position(costs, count, least);
    right->start = right->earliest = right->latest = left->end;
    for (guint i = 0; i < count; i++)
        if (costs[i] < least + PLAUSIBLE) {
            right->earliest = MIN(right->earliest, first + i);
            right->latest = MAX(right->latest, first + i);
        }
}

static void find_segments(Series *series, GArray *segments)
{
    g_autoptr(GArray) starts =
        partition_optimally(series->values, series->noise, series->count, series->penalty);
    g_array_append_val(starts, series->count);
    for (guint i = 0; i + 1 < starts->len; i++) {
        const guint *start = &g_array_index(starts, guint, i);
        Segment segment = describe(series, start[0], start[1]);
        g_array_append_val(segments, segment);
    }
    do
        measure_wander(series, segments);
    while (drop_bursts(series, segments) || drop_weakest(series, segments));
    for (guint i = 1; i < segments->len; i++)
        place_change(series, SEGMENT(segments, i - 1), SEGMENT(segments, i));
}

GArray *changepoint_segments(const double *values, guint count, ChangeRule rule)
{
    GArray *segments = g_array_new(false, false, sizeof(Segment));
    if (count == 0)
        return segments;
    g_autofree double *logs = logarithms(values, count);
    double tolerance = log1p(rule.tolerance);
    /* Without a floor, a series with no noise would make a level of every wobble. */
    g_autofree double *noise = local_noise(logs, count, fmax(tolerance / 4, 1e-7));
    double penalty = 4 + 2 * log(MAX(count, 30));
    find_segments(&(Series){logs, noise, count, tolerance, penalty, rule.max_burst}, segments);

    for (guint i = 0; i < segments->len; i++) {
        Segment *segment = SEGMENT(segments, i);
        Segment in_units = segment_of(values, segment->start, segment->end);
        in_units.earliest = segment->earliest;
        in_units.latest = segment->latest;
        *segment = in_units;
    }
    return segments;
}
