#include "study/compare.h"

#include "base/progress.h"
#include "measure/judge.h"
#include <math.h>

enum {
    /* Later looks come 1/32 of the blocks apart, which keeps the cost of them all linear. */
    LOOK_SPACING = 32,
    /* Blocks stay small until there are enough of them to decide a clear case. */
    EARLY_BLOCKS = 16,
    MAX_BLOCK_PAIRS = 32,
};

Comparison *comparison_new(const Lab *lab, Subject *const *subjects, guint count)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){
        .lab = *lab,
        .subjects = subjects_new(),
        .dataset = dataset_new(count),
        .first_runs = dataset_new(count),
        .verdicts = g_new(Verdict, count),
        .history = g_array_new(false, false, sizeof(Verdict)),
    };
    for (guint side = 0; side < count; side++) {
        g_ptr_array_add(comparison->subjects, subject_ref(subjects[side]));
        comparison->verdicts[side] = judge_evidence(&(Evidence){0}, &lab->policy);
    }
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    g_ptr_array_unref(comparison->subjects);
    dataset_free(comparison->dataset);
    dataset_free(comparison->first_runs);
    g_array_unref(comparison->history);
    g_free(comparison->verdicts);
    g_free(comparison);
}

void comparison_judge(Comparison *comparison)
{
    guint blocks = dataset_blocks(comparison->dataset);
    if (blocks == comparison->judged_blocks)
        return;
    comparison->judged_blocks = blocks;
    for (guint side = 1; side < comparison->subjects->len; side++)
        comparison->verdicts[side] =
            judge_dataset(comparison->dataset, side, &comparison->lab.policy);
    if (comparison->subjects->len > 1)
        g_array_append_val(comparison->history, comparison->verdicts[1]);
}

static bool check_metric(const Comparison *comparison, const Dataset *dataset, GError **error)
{
    Metric metric = comparison->lab.policy.metric;
    for (guint i = 1; i <= dataset->sides; i++)
        if (isnan(dataset_at(dataset, dataset->observations->len - i)->values[metric]))
            return fail(
                error,
                "the metric '%s' is unavailable: the kernel offers no such hardware counter "
                "here, or kernel.perf_event_paranoid closes it to this user",
                metric_info(metric)->name);
    return true;
}

static bool measure(Comparison *comparison, Schedule *schedule, Dataset *dataset, GError **error)
{
    return pairs_measure_block(&comparison->lab, (Subject *const *)comparison->subjects->pdata,
                               schedule, dataset, error) &&
           check_metric(comparison, dataset, error);
}

static bool warm_up(Comparison *comparison, GError **error)
{
    Schedule schedule = comparison->schedule;
    schedule.as_they_lie = true;
    schedule.block_pairs = 1;
    guint wanted = comparison->lab.policy.warmup_runs;
    for (guint done; (done = dataset_pairs(comparison->first_runs)) < wanted;) {
        if (progress_due())
            progress_show("Warming up, run %u of %u", done + 1, wanted);
        if (!measure(comparison, &schedule, comparison->first_runs, error))
            return false;
    }
    return true;
}

/* Where placing costs more than running, several pairs share a placement. */
static void size_next_block(Comparison *comparison, double block_s)
{
    Schedule *schedule = &comparison->schedule;
    const Policy *policy = &comparison->lab.policy;
    double pair_s = (block_s - schedule->placement_s) / MAX(1, schedule->block_pairs);
    double tolerated = dataset_blocks(comparison->dataset) < EARLY_BLOCKS ? 1 : 0.25;
    double wanted = fmin(schedule->placement_s / (tolerated * pair_s), MAX_BLOCK_PAIRS);
    guint pairs = dataset_pairs(comparison->dataset);
    guint room =
        MIN(policy->max_pairs / EARLY_BLOCKS, policy->max_pairs - MIN(pairs, policy->max_pairs));
    schedule->block_pairs = MAX(1, MIN((guint)wanted, room));
}

static StopReason budget_stop(const Comparison *comparison)
{
    const Policy *policy = &comparison->lab.policy;
    guint pairs = dataset_pairs(comparison->dataset);
    if (pairs >= policy->max_pairs)
        return STOP_RUNS;
    if (pairs >= policy->min_pairs && comparison->elapsed_s >= policy->max_time_s)
        return STOP_TIME;
    return STOP_NOT_YET;
}

static const Verdict *first_unsettled(const Comparison *comparison)
{
    for (guint side = 1; side < comparison->subjects->len; side++)
        if (!comparison->verdicts[side].settled)
            return &comparison->verdicts[side];
    return NULL;
}

static void decide(Comparison *comparison)
{
    guint blocks = dataset_blocks(comparison->dataset);
    comparison->stop = budget_stop(comparison);
    bool may_settle = dataset_pairs(comparison->dataset) >= comparison->lab.policy.min_pairs;
    guint spacing = may_settle ? blocks / LOOK_SPACING : blocks / 4;
    bool first_chance =
        may_settle && comparison->verdicts[1].pairs < comparison->lab.policy.min_pairs;
    if (comparison->stop || first_chance || blocks - comparison->judged_blocks >= spacing)
        comparison_judge(comparison);
    if (!first_unsettled(comparison))
        comparison->stop = STOP_SETTLED;
}

bool comparison_step(Comparison *comparison, GError **error)
{
    Sampler *sampler = comparison->lab.sampler;
    g_autoptr(GError) cause = NULL;
    double start_s = sampler->now_s(sampler);
    bool measured = warm_up(comparison, &cause);
    double warm_s = sampler->now_s(sampler);
    measured = measured && measure(comparison, &comparison->schedule, comparison->dataset, &cause);
    double end_s = sampler->now_s(sampler);
    comparison->elapsed_s += end_s - start_s;
    if (measured) {
        size_next_block(comparison, end_s - warm_s);
        decide(comparison);
        return true;
    }
    comparison_judge(comparison);
    if (!error_is_interrupt(cause)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    comparison->stop = STOP_INTERRUPTED;
    return true;
}

/* The interval on a ruler that spans five thresholds to each side of "no change". */
static char *draw_interval(const Verdict *verdict, double threshold)
{
    enum { HALF = 15 };
    double step = fmax(fmax(threshold, 0.01) * 5, fabs(log(verdict->ratio)) * 1.5) / HALF;
    double low = log(verdict->low) / step, high = log(verdict->high) / step;
    double estimate = round(log(verdict->ratio) / step);
    GString *ruler = g_string_new(NULL);
    for (int at = -HALF; at <= HALF; at++)
        g_string_append(ruler, at == estimate                      ? "●"
                               : at == 0                           ? "│"
                               : at + 0.5 > low && at - 0.5 < high ? "━"
                                                                   : "·");
    return g_string_free(ruler, false);
}

static void show_progress(const Comparison *comparison)
{
    const Verdict *verdict = first_unsettled(comparison);
    if (!verdict || !progress_due())
        return;
    g_autofree char *ruler = draw_interval(verdict, comparison->lab.policy.threshold);
    g_autofree char *range = isfinite(verdict->high)
                                 ? g_strdup_printf("%s to %s", format_change(verdict->low).text,
                                                   format_change(verdict->high).text)
                                 : g_strdup("too soon to bound");
    progress_show("%u pairs, %.0f s: %s (%s)\nfaster %s slower", dataset_pairs(comparison->dataset),
                  comparison->elapsed_s, format_change(verdict->ratio).text, range, ruler);
}

bool comparison_run(Comparison *comparison, GError **error)
{
    bool measured;
    while ((measured = comparison_step(comparison, error)) && !comparison->stop)
        show_progress(comparison);
    progress_clear();
    return measured;
}

Comparison *compare_two(const Lab *lab, Subject *before, Subject *after, GError **error)
{
    g_autoptr(Comparison) comparison = comparison_new(lab, (Subject *[]){before, after}, 2);
    return comparison_run(comparison, error) ? g_steal_pointer(&comparison) : NULL;
}
