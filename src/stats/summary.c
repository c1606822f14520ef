#include "stats/summary.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

Summary summary_of(const double *values, size_t count)
{
    Summary summary = {count, NAN, NAN, NAN, NAN, NAN};
    if (count == 0)
        return summary;
    /* GSL's running mean divides at each step, which is most of the time for a large file. */
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    summary.mean = (double)(sum / count);
    summary.median = median_of(values, count);
    gsl_stats_minmax(&summary.min, &summary.max, values, 1, count);
    if (count > 1)
        summary.stddev =
            sqrt(gsl_stats_tss_m(values, 1, count, summary.mean) / (double)(count - 1));
    return summary;
}

double median_of(const double *values, size_t count)
{
    if (count == 0)
        return NAN;
    g_autofree double *scratch = g_memdup2(values, count * sizeof *values);
    return gsl_stats_median(scratch, 1, count);
}

double quantile_of(const double *values, size_t count, double fraction)
{
    if (count == 0)
        return NAN;
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    gsl_sort(sorted, 1, count);
    return gsl_stats_quantile_from_sorted_data(sorted, 1, count, fraction);
}

double robust_stddev_of(const double *values, size_t count)
{
    if (count == 0)
        return NAN;
    g_autofree double *scratch = g_new(double, count);
    return gsl_stats_mad(values, 1, count, scratch);
}

Interval mean_interval(const double *values, size_t count, double alpha)
{
    double mean = count ? gsl_stats_mean(values, 1, count) : NAN;
    if (count < 2)
        return (Interval){mean, -INFINITY, INFINITY};
    double error = gsl_stats_sd_m(values, 1, count, mean) / sqrt(count);
    double reach = gsl_cdf_tdist_Qinv(alpha / 2, count - 1) * error;
    return (Interval){mean, mean - reach, mean + reach};
}
