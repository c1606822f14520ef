#include "study/layout_spread.h"

#include "stats/summary.h"
#include <math.h>

static GArray *doubles_new(void)
{
    return g_array_new(false, false, sizeof(double));
}

static Summary summary_in(const GArray *values)
{
    return summary_of((const double *)values->data, values->len);
}

double side_mean_from(const Dataset *dataset, guint side, Metric metric, guint first)
{
    g_autoptr(GArray) means = dataset_block_means(dataset, side, metric);
    return summary_of((const double *)means->data + first, means->len - first).mean;
}

static double log_mean_in_round(const MeasuredLayout *layout, guint side, guint round,
                                Metric metric)
{
    g_autoptr(GArray) means = dataset_block_means(layout->runs, side, metric);
    return log(g_array_index(means, double, round));
}

/* The log ratios of the pairs in one block. */
static Summary ratios_in_round(const Dataset *runs, guint round, Metric metric)
{
    g_autoptr(GArray) ratios = doubles_new();
    for (guint i = 0; i + 1 < runs->observations->len; i += 2) {
        const Observation *first = dataset_at(runs, i), *second = dataset_at(runs, i + 1);
        double ratio =
            log(observation_judged_value(second, metric) / observation_judged_value(first, metric));
        ratio = first->side == 0 ? ratio : -ratio;
        if (first->block == round)
            g_array_append_val(ratios, ratio);
    }
    return summary_in(ratios);
}

/* Ratios are free of drift, and hold the variance of two runs. */
static void add_within_layout(const MeasuredLayout *layout, Metric metric, GArray *noise,
                              GArray *placement)
{
    Summary first = ratios_in_round(layout->runs, 0, metric);
    Summary second = ratios_in_round(layout->runs, 1, metric);
    double between_rounds = pow(first.mean - second.mean, 2) / 4;
    if (first.count < 2) {
        g_array_append_val(noise, between_rounds);
        return;
    }
    double within_rounds = (pow(first.stddev, 2) + pow(second.stddev, 2)) / 4;
    double excess = between_rounds - within_rounds / first.count;
    g_array_append_val(noise, within_rounds);
    g_array_append_val(placement, excess);
}

/* What two layouts' difference in one round has in common with that in the next is layout. */
static void add_between_layouts(const MeasuredLayout *a, const MeasuredLayout *b, Metric metric,
                                GArray *shared, GArray *unshared)
{
    double common = 0, rest = 0;
    for (guint side = 0; side < 2; side++) {
        double first =
            log_mean_in_round(a, side, 0, metric) - log_mean_in_round(b, side, 0, metric);
        double second =
            log_mean_in_round(a, side, 1, metric) - log_mean_in_round(b, side, 1, metric);
        common += first * second / 4;
        rest += pow(first - second, 2) / 8;
    }
    g_array_append_val(shared, common);
    g_array_append_val(unshared, rest);
}

/* Without any effect of layout, each product would vary by as much as the unshared variance. The
 * products' own scatter is no guide, since a few slow layouts make it large. */
static double layout_deviation(const GArray *shared, const GArray *unshared)
{
    if (shared->len < 2)
        return NAN;
    double variance = summary_in(shared).mean;
    return variance > 2 * summary_in(unshared).mean / sqrt(shared->len) ? sqrt(variance) : 0;
}

static double deviation_if_shown(const GArray *variances)
{
    if (variances->len < 2)
        return NAN;
    const double one_sided_5_percent = 0.1;
    Interval variance =
        mean_interval((const double *)variances->data, variances->len, one_sided_5_percent);
    return variance.low > 0 ? sqrt(variance.estimate) : 0;
}

LayoutSpread layout_spread(const MeasuredLayout *layouts, guint count, Metric metric)
{
    g_autoptr(GArray) shared = doubles_new(), unshared = doubles_new();
    g_autoptr(GArray) placement = doubles_new(), noise = doubles_new();
    for (guint i = 0; i < count; i++) {
        add_within_layout(&layouts[i], metric, noise, placement);
        if (i > 0 && layouts[i - 1].batch == layouts[i].batch)
            add_between_layouts(&layouts[i - 1], &layouts[i], metric, shared, unshared);
    }
    return (LayoutSpread){layout_deviation(shared, unshared), deviation_if_shown(placement),
                          sqrt(summary_in(noise).mean)};
}

GArray *layout_values(const MeasuredLayout *layouts, guint count, guint side, Metric metric,
                      double *as_built)
{
    *as_built = 0;
    for (guint i = 0; i < count; i++)
        *as_built += layouts[i].as_built[side] / count;
    g_autoptr(GArray) plain = doubles_new(), adjusted = doubles_new();
    for (guint i = 0; i < count; i++) {
        double value = side_mean_from(layouts[i].runs, side, metric, 0);
        double relative = value * *as_built / layouts[i].as_built[side];
        g_array_append_val(plain, value);
        g_array_append_val(adjusted, relative);
    }
    /* On a steady machine, the adjustment would only add the noise of the as-built runs. */
    return summary_in(adjusted).stddev < summary_in(plain).stddev ? g_steal_pointer(&adjusted)
                                                                  : g_steal_pointer(&plain);
}
