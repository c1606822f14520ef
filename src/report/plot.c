#include "report/plot.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

static const Range no_range = {INFINITY, -INFINITY};

static void range_cover(Range *range, double value)
{
    if (isfinite(value))
        *range = (Range){fmin(range->low, value), fmax(range->high, value)};
}

static Range range_not_empty(Range range)
{
    if (range.low > range.high)
        return (Range){0, 1};
    if (range.low < range.high)
        return range;
    double margin = range.low == 0 ? 1 : fabs(range.low) / 100;
    return (Range){range.low - margin, range.high + margin};
}

double range_position(Range range, double value)
{
    return fmin(1, fmax(0, (value - range.low) / (range.high - range.low)));
}

/* Selecting, since sorting millions of values would be most of the time of a report. */
static void cover_all_but_outliers(Range *range, const GArray *values)
{
    g_autofree double *finite = g_new(double, values->len);
    size_t count = 0;
    for (guint i = 0; i < values->len; i++)
        if (isfinite(g_array_index(values, double, i)))
            finite[count++] = g_array_index(values, double, i);
    if (count == 0)
        return;
    size_t tail = count < 10 ? 0 : (size_t)ceil(0.03 * (double)(count - 1));
    double low = gsl_stats_select(finite, 1, count, tail);
    double high = gsl_stats_select(finite, 1, count, count - 1 - tail);
    for (size_t i = 0; i < count; i++)
        if (finite[i] >= 2 * low - high && finite[i] <= 2 * high - low)
            range_cover(range, finite[i]);
}

Range distribution_range(const Distribution *distribution)
{
    Range range = no_range;
    for (guint i = 0; i < distribution->samples->len; i++) {
        const Sample *sample = distribution->samples->pdata[i];
        cover_all_but_outliers(&range, sample->values);
        range_cover(&range, sample->marked);
    }
    return range_not_empty(range);
}

guint sample_histogram(const Sample *sample, Range range, guint *counts, guint bins)
{
    memset(counts, 0, bins * sizeof *counts);
    guint largest = 0;
    for (guint i = 0; i < sample->values->len; i++) {
        double value = g_array_index(sample->values, double, i);
        if (!isfinite(value))
            continue;
        guint bin = MIN(bins - 1, (guint)(range_position(range, value) * bins));
        counts[bin]++;
        largest = MAX(largest, counts[bin]);
    }
    return largest;
}

Range chart_x_range(const Chart *chart)
{
    Range range = no_range;
    for (guint i = 0; i < chart->traces->len; i++) {
        const Trace *trace = chart->traces->pdata[i];
        for (guint k = 0; k < trace->points->len; k++)
            range_cover(&range, g_array_index(trace->points, Point, k).x);
    }
    for (guint i = 0; i < chart->markers->len; i++)
        range_cover(&range, ((const Marker *)chart->markers->pdata[i])->x);
    return range_not_empty(range);
}

Range chart_y_range(const Chart *chart)
{
    Range range = no_range;
    for (guint i = 0; i < chart->traces->len; i++) {
        const Trace *trace = chart->traces->pdata[i];
        if (trace->style == TRACE_BARS)
            range_cover(&range, 0);
        for (guint k = 0; k < trace->points->len; k++) {
            Point point = g_array_index(trace->points, Point, k);
            range_cover(&range, point.y);
            if (point.low < point.high) {
                range_cover(&range, point.low);
                range_cover(&range, point.high);
            }
        }
    }
    return range_not_empty(range);
}
