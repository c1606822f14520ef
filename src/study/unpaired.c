/* Variance comes in levels: iteration, process and session. Repeating a lower level never averages
 * away a higher one (Kalibera and Jones 2013, "Rigorous benchmarking in reasonable time"). What a
 * file cannot show of a level is assumed, and the parts are combined with the degrees of freedom
 * of Welch (1947) and Satterthwaite (1946). */
#include "study/unpaired.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Assumed relative standard deviations. */
static const double between_processes = 0.015, of_lone_value = 0.05, of_untimed_value = 0.005;

enum { BATCHES = 5 };

/* Of a side's mean, relative to its square. */
typedef struct {
    double measured, degrees; /* estimated from `degrees` + 1 processes */
    double assumed;
} Variance;

/* The variance between the means of consecutive batches (Schmeiser 1982). What wanders this much
 * within a session wanders at least as much between two, so it is not divided by their number. */
static double wander_of(const GArray *series)
{
    guint batches = MIN(series->len, BATCHES);
    double means[BATCHES];
    for (guint i = 0; i < batches; i++) {
        size_t start = (size_t)series->len * i / batches;
        size_t end = (size_t)series->len * (i + 1) / batches;
        means[i] = gsl_stats_mean(&g_array_index(series, double, start), 1, end - start);
    }
    return gsl_stats_variance(means, 1, batches);
}

/* The same from a summary, which has lost the order. Without a count, the spread is taken whole. */
static double wander_in(Summary summary)
{
    return summary.stddev * summary.stddev / fmax(1, (double)summary.count / BATCHES);
}

static Variance variance_of(const Benchmark *benchmark, bool interleaved)
{
    Summary summary = benchmark->summary;
    bool timed = measure_is_timed(&benchmark->measure);
    guint processes = benchmark_processes(benchmark);
    double square = summary.mean * summary.mean, wander;
    Variance variance = {0, 1, pow(timed ? between_processes : of_untimed_value, 2) / processes};
    if (processes > 1 && benchmark->values->len) {
        g_autoptr(GArray) means = benchmark_process_means(benchmark);
        variance.measured = gsl_stats_variance((double *)means->data, 1, processes) / processes;
        wander = wander_of(means);
    } else if (benchmark->values->len > 1) {
        wander = wander_of(benchmark->values);
    } else if (summary.stddev >= 0 && summary.count != 1) {
        variance.measured = processes > 1 ? summary.stddev * summary.stddev / processes : 0;
        wander = wander_in(summary);
    } else {
        wander = timed ? square * of_lone_value * of_lone_value : 0;
    }
    variance.measured /= square;
    variance.degrees = MAX(processes, 2) - 1;
    variance.assumed += interleaved && variance.measured > 0 ? 0 : wander / square;
    return variance;
}

/* Half the width of the interval of the log ratio. */
static double reach_of(const Benchmark *before, const Benchmark *after, double alpha, double drift)
{
    /* A command that fails on one side alone has not done the same work. */
    if (!before->failed_runs != !after->failed_runs)
        return INFINITY;
    if (before->measure.exact)
        return 0;
    Variance a = variance_of(before, drift == 0), b = variance_of(after, drift == 0);
    /* The drift is a bound of two standard deviations. */
    double session = measure_is_timed(&before->measure) ? pow(log1p(drift) / 2, 2) : 0;
    double total = a.measured + a.assumed + b.measured + b.assumed + session;
    if (!(total < 1e6))
        return INFINITY;
    double doubt = a.measured * a.measured / a.degrees + b.measured * b.measured / b.degrees;
    double degrees = doubt > 0 ? fmin(total * total / doubt, 1e4) : 1e4;
    return gsl_cdf_tdist_Qinv(alpha / 2, fmax(degrees, 1)) * sqrt(total);
}

/* A time of zero is below the clock's resolution and says nothing; a count of zero is exact. */
static void judge_zero(const Measure *measure, double before, double after, Verdict *verdict)
{
    verdict->ratio = before == after ? 1 : after > before ? INFINITY : 0;
    if (!measure_is_timed(measure) && before >= 0 && after >= 0)
        verdict->low = verdict->high = verdict->ratio;
}

Verdict judge_unpaired(const Benchmark *before, const Benchmark *after, const Policy *policy,
                       double drift)
{
    Verdict verdict = {.low = 0, .high = INFINITY, .settled = true};
    verdict.samples = MIN(benchmark_processes(before), benchmark_processes(after));
    double from = before->summary.mean, to = after->summary.mean;
    /* A time and a rate of operations can be compared as well. */
    if (before->measure.per_second != after->measure.per_second && to > 0)
        to = 1 / to;
    if (before->measure.higher_is_better) {
        double swapped = from;
        from = to, to = swapped;
    }
    if (from > 0 && to > 0) {
        double reach = reach_of(before, after, policy->alpha, drift);
        verdict.ratio = to / from;
        verdict.low = isinf(reach) ? 0 : verdict.ratio * exp(-reach);
        verdict.high = isinf(reach) ? INFINITY : verdict.ratio * exp(reach);
    } else {
        judge_zero(&before->measure, from, to, &verdict);
    }
    verdict.word = verdict_word_for(verdict.ratio, verdict.low, verdict.high, policy->threshold);
    return verdict;
}
