#include "study/attribution.h"

#include "measure/judge.h"
#include "stats/sequence.h"
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

bool interval_excludes_zero(Interval interval)
{
    return interval.low > 0 || interval.high < 0;
}

Interval interval_scaled(Interval interval, double factor)
{
    if (factor == 0)
        return (Interval){0};
    return (Interval){interval.estimate * factor, interval.low * factor, interval.high * factor};
}

Interval interval_overlap(Interval fallback, Interval preferred)
{
    Interval both = {0, MAX(fallback.low, preferred.low), MIN(fallback.high, preferred.high)};
    if (!isfinite(preferred.high) || !(both.low <= both.high))
        return fallback;
    both.estimate = CLAMP(preferred.estimate, both.low, both.high);
    return both;
}

static double mean_of(const double *values, guint count)
{
    return gsl_stats_mean(values, 1, count);
}

static double *differences_of(Paired paired)
{
    double *differences = g_new0(double, paired.count);
    for (guint i = 0; i < paired.count; i++)
        differences[i] = paired.sides[1][i] - paired.sides[0][i];
    return differences;
}

static Interval added_by(const Verdict *verdict, double before_s)
{
    Interval ratio = {verdict->ratio - 1, verdict->low - 1, verdict->high - 1};
    return interval_scaled(ratio, before_s);
}

/* The judge shrugs off noise bursts but not stalls, which is wanted here as in a verdict. */
static Interval judge_added(Paired paired, double alpha)
{
    Policy policy = policy_default();
    policy.alpha = alpha;
    Evidence evidence = {paired.sides[0], paired.sides[1], paired.count};
    Verdict verdict = judge_evidence(&evidence, &policy);
    double both_s = mean_of(paired.sides[0], paired.count) + mean_of(paired.sides[1], paired.count);
    return added_by(&verdict, both_s / (1 + verdict.ratio));
}

/* Student's interval serves while there are too few pairs for the judge. */
Interval attribute_whole(Paired whole, ErrorBudget budget)
{
    g_autofree double *differences = differences_of(whole);
    return interval_overlap(mean_interval(differences, whole.count, budget.this_look),
                            judge_added(whole, budget.sequential));
}

/* A busy machine slows all functions of a run together. So a part's difference is its usual share
 * of the whole's difference, plus a rest from which that noise has cancelled, and only the rest
 * pays for the many parts compared. The whole acts as a control variate (Lavenberg and Welch,
 * "A perspective on the use of control variables", Management Science, 1981). */
Interval attribute_part(Paired part, Paired whole, Interval whole_added, double hit_s, double alpha)
{
    guint count = part.count;
    double part_s = mean_of(part.sides[0], count) + mean_of(part.sides[1], count);
    double whole_s = mean_of(whole.sides[0], count) + mean_of(whole.sides[1], count);
    double share = whole_s > 0 ? part_s / whole_s : 0;

    g_autofree double *rests = differences_of(part);
    for (guint i = 0; i < count; i++)
        rests[i] -= share * (whole.sides[1][i] - whole.sides[0][i]);
    Interval rest = mean_interval(rests, count, alpha);

    /* Small counts can agree by luck, so a pair is never trusted beyond its Poisson error or two
     * hits, whichever is less. Evenly spaced hits do better than Poisson's on a long stretch. */
    double least_error_s = MIN(sqrt(part_s * hit_s), 2 * hit_s);
    double counting = gsl_cdf_ugaussian_Qinv(alpha / 2) * least_error_s / sqrt(count);
    double margin = MAX(rest.high - rest.estimate, counting);
    Interval common = interval_scaled(whole_added, share);
    return (Interval){rest.estimate + common.estimate, rest.estimate - margin + common.low,
                      rest.estimate + margin + common.high};
}

Interval attribute_unsampled(Paired cpu, Paired sampled, double alpha)
{
    g_autofree double *rests = differences_of(cpu), *user = differences_of(sampled);
    for (guint i = 0; i < cpu.count; i++)
        rests[i] -= user[i];
    Interval rest = mean_interval(rests, cpu.count, alpha);
    /* The sampler's clock and the scheduler's disagree by a few percent. */
    double allowance = 0.05 * fabs(mean_of(user, cpu.count));
    return (Interval){rest.estimate, rest.low - allowance, rest.high + allowance};
}

bool attribution_covers(Metric metric)
{
    return metric_info(metric)->unit == UNIT_SECONDS;
}

/* Both sides' block means of one metric. */
typedef struct {
    GArray *arrays[2];
    Paired paired;
    double means[2];
} Column;

static Column column_of(const Dataset *dataset, Metric metric)
{
    Column column;
    for (guint side = 0; side < 2; side++) {
        column.arrays[side] = dataset_block_means(dataset, side, metric);
        column.paired.sides[side] = (const double *)column.arrays[side]->data;
        column.paired.count = column.arrays[side]->len;
        column.means[side] = mean_of(column.paired.sides[side], column.paired.count);
    }
    return column;
}

static void column_clear(Column *column)
{
    g_array_unref(column->arrays[0]);
    g_array_unref(column->arrays[1]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Column, column_clear)

/* The kernel splits CPU time between user and system by ticks, so only their means are true. */
static Interval added_by_ticks(const Dataset *dataset, Metric metric, double cpu_s, double alpha)
{
    g_auto(Column) column = column_of(dataset, metric);
    g_autofree double *differences = differences_of(column.paired);
    Interval added = sequence_mean(differences, column.paired.count, alpha);
    /* Runs that all missed a tick agree perfectly, yet bound it only by the rule of three. */
    double least_s = 3 * MIN(usual_tick_s, cpu_s) / column.paired.count;
    return (Interval){added.estimate, MIN(added.low, added.estimate - least_s),
                      MAX(added.high, added.estimate + least_s)};
}

/* Judges OLD as it is against OLD with NEW's waiting. */
static Interval added_waiting(const Column *wall, const Column *cpu, double cores, double alpha)
{
    guint count = cpu->paired.count;
    g_autofree double *after = differences_of(cpu->paired);
    for (guint i = 0; i < count; i++) {
        double wall_s = wall->paired.sides[1][i];
        after[i] = MAX(wall_s - after[i] / cores, 0.01 * wall_s);
    }
    Paired paired = {{wall->paired.sides[0], after}, count};
    g_autofree double *differences = differences_of(paired);
    return interval_overlap(sequence_mean(differences, count, alpha / 2),
                            judge_added(paired, alpha / 2));
}

static void read_means(const Dataset *dataset, Metric metric, double means[2])
{
    g_auto(Column) column = column_of(dataset, metric);
    means[0] = column.means[0];
    means[1] = column.means[1];
}

/* On a busy machine, computing brings waiting for a core, which belongs to the computing. The runs
 * got no less of a core than they used, and, as load varies, perhaps down to half of the share. */
static double cores_at_work(const Column *wall, const Column *cpu, double core_share)
{
    double used = MAX(cpu->means[0] / wall->means[0], cpu->means[1] / wall->means[1]);
    return MAX(used, core_share * MAX(core_share, 0.5));
}

CoarseSplit attribute_coarsely(const Dataset *dataset, const Policy *policy, double core_share,
                               double alpha)
{
    Metric metric = policy->metric;
    g_auto(Column) total = column_of(dataset, metric);
    g_auto(Column) cpu = column_of(dataset, METRIC_CPU);
    Verdict verdict = judge_dataset(dataset, 1, policy);
    CoarseSplit split = {.before_s = total.means[0], .cores = 1};
    split.added = added_by(&verdict, split.before_s);
    if (metric == METRIC_WALL) {
        split.cores = cores_at_work(&total, &cpu, core_share);
        split.wait = added_waiting(&total, &cpu, split.cores, alpha / 3);
    }
    double cpu_s = MAX(cpu.means[0], cpu.means[1]);
    if (metric != METRIC_USER)
        split.kernel = interval_scaled(added_by_ticks(dataset, METRIC_SYSTEM, cpu_s, alpha / 3),
                                       1 / split.cores);
    if (metric != METRIC_SYSTEM)
        split.user = interval_scaled(added_by_ticks(dataset, METRIC_USER, cpu_s, alpha / 3),
                                     1 / split.cores);
    read_means(dataset, METRIC_CPU, split.cpu_s);
    read_means(dataset, METRIC_FAULTS, split.faults);
    read_means(dataset, METRIC_SWITCHES, split.switches);
    return split;
}
