#include "study/ledger.h"

#include <math.h>

static double margin_of(Interval interval)
{
    return (interval.high - interval.low) / 2;
}

/* With threads, a function's CPU time lengthens the run less the more threads run beside it.
 * Returns what that makes of it beyond the coarse split's even division. */
static Interval convert_to_metric(const CauseStudy *study, Cause *cause)
{
    double cores = study->coarse.cores, threads = cores > 1.1 ? cause->threads : cores;
    double factor = study->profile_scale / threads;
    cause->added = interval_scaled(cause->added, factor);
    cause->seconds[0] *= factor;
    cause->seconds[1] *= factor;
    Interval extra = interval_scaled(cause->added, 1 - threads / cores);
    return (Interval){extra.estimate, MIN(extra.low, extra.high), MAX(extra.low, extra.high)};
}

/* Returns the waiting that is left after idle cores were charged to the functions behind them. */
static Interval take_functions(CauseStudy *study)
{
    Interval wait = study->coarse.wait;
    if (!study->blame)
        return wait;
    while (study->blame->causes->len > 0) {
        Cause *cause = g_ptr_array_steal_index(study->blame->causes, 0);
        Interval extra = convert_to_metric(study, cause);
        wait = (Interval){wait.estimate - extra.estimate, wait.low - extra.high,
                          wait.high - extra.low};
        g_ptr_array_add(study->causes, cause);
    }
    if (study->blame->candidate)
        convert_to_metric(study, study->blame->candidate);
    return wait;
}

static Cause *add_if_proven(CauseStudy *study, CauseKind kind, Interval added)
{
    if (!interval_excludes_zero(added) ||
        fabs(added.estimate) < smallest_cause_share * fabs(study->difference.estimate))
        return NULL;
    Cause *cause = cause_new(kind);
    cause->added = added;
    g_ptr_array_add(study->causes, cause);
    return cause;
}

/* The profiled runs measure the difference too. Where they agree with the timed ones, the two
 * estimates are weighted by their precision. The interval stays that of the timed runs. */
static Interval best_difference(const CauseStudy *study)
{
    const CoarseSplit *coarse = &study->coarse;
    Interval timed = coarse->added;
    if (!study->blame)
        return timed;
    Interval user = interval_scaled(study->blame->whole, study->profile_scale / coarse->cores);
    double profiled = user.estimate + coarse->kernel.estimate + coarse->wait.estimate;
    double margin =
        hypot(margin_of(user), hypot(margin_of(coarse->kernel), margin_of(coarse->wait)));
    double weight = 1 / (1 + pow(margin / margin_of(timed), 2));
    if (isfinite(weight) && profiled >= timed.low && profiled <= timed.high)
        timed.estimate += weight * (profiled - timed.estimate);
    return timed;
}

/* A share has no meaning unless the difference keeps the verdict's sign. */
static Interval difference_to_share(const CauseStudy *study)
{
    const Verdict *verdict = &study->comparison->verdicts[1];
    Interval difference = best_difference(study);
    if (difference.estimate * (verdict->ratio - 1) > 0)
        return difference;
    Interval ratio = {verdict->ratio - 1, verdict->low - 1, verdict->high - 1};
    return interval_scaled(ratio, study->coarse.before_s);
}

static void add_leftover(CauseStudy *study)
{
    Interval *difference = &study->difference;
    double explained = 0, margin = 0;
    for (guint i = 0; i < study->causes->len; i++) {
        const Cause *cause = study->causes->pdata[i];
        explained += cause->added.estimate;
        margin += margin_of(cause->added);
    }
    /* Parts that overshoot by no more than the noise show that the estimate was low. */
    if (explained / difference->estimate >= 1 && explained >= difference->low - margin &&
        explained <= difference->high + margin) {
        difference->estimate = explained;
        return;
    }
    Cause *unknown = cause_new(CAUSE_UNKNOWN);
    unknown->added =
        (Interval){difference->estimate - explained, difference->low - explained - margin,
                   difference->high - explained + margin};
    g_ptr_array_add(study->causes, unknown);
}

static int compare_shares(const void *a, const void *b)
{
    double lead = (*(Cause *const *)a)->share - (*(Cause *const *)b)->share;
    return (lead < 0) - (lead > 0);
}

void ledger_balance(CauseStudy *study)
{
    g_ptr_array_set_size(study->causes, 0);
    study->difference = difference_to_share(study);
    add_if_proven(study, CAUSE_WAITING, take_functions(study));
    Cause *kernel = add_if_proven(study, CAUSE_KERNEL, study->coarse.kernel);
    if (kernel && study->profiling)
        blame_kernel_entry(study->profiling->matching, kernel);
    add_leftover(study);
    for (guint i = 0; i < study->causes->len; i++) {
        Cause *cause = study->causes->pdata[i];
        cause->share = cause->added.estimate / study->difference.estimate;
    }
    g_ptr_array_sort(study->causes, compare_shares);
}

double ledger_explained(const CauseStudy *study)
{
    for (guint i = 0; i < study->causes->len; i++) {
        const Cause *cause = study->causes->pdata[i];
        if (cause->kind == CAUSE_UNKNOWN)
            return 1 - cause->share;
    }
    return 1;
}
