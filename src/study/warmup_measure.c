/* How long a Warmup goes on. */
#include "study/warmup.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "measure/judge.h"

#include <math.h>

enum { LEAST_PROCESSES = 5, USUAL_PROCESSES = 10, MAX_HELD_ITERATIONS = 4 * ITERATIONS_MAX };
#define BEHIND_BUDGET_S 15.0
#define BRIEF_ITERATION_S 50e-6

/* A verdict that would need several times the whole budget is not waited for. */
static bool done_with(const Warmup *warmup, const Verdict *verdict)
{
    const Policy *policy = &warmup->lab.policy;
    return verdict->settled ||
           (verdict->samples >= 3 * USUAL_PROCESSES && !policy->gate &&
            judge_effort_left(verdict, policy) * warmup->elapsed_s > 4 * policy->max_time_s);
}

static StopReason stop_reason(const Warmup *warmup)
{
    const Policy *policy = &warmup->lab.policy;
    guint runs = warmup->sides[0].runs;
    if (policy->max_pairs && runs >= policy->max_pairs)
        return STOP_RUNS;
    if (runs < policy->min_pairs)
        return STOP_NOT_YET;
    /* Which of two labels is the lucky one is often a toss of a coin in each process, and six
     * tosses come out alike once in 32 times. */
    bool two_sides = warmup->side_count == 2 && warmup->contrasts->len > 0;
    bool settled = runs >= (two_sides ? LEAST_PROCESSES : USUAL_PROCESSES);
    for (guint i = 0; i < warmup->contrasts->len; i++) {
        const Contrast *contrast = &g_array_index(warmup->contrasts, Contrast, i);
        settled &= done_with(warmup, &contrast->early) && done_with(warmup, &contrast->steady);
    }
    if (settled && warmup->judged_runs == runs)
        return STOP_SETTLED;
    return warmup->elapsed_s >= policy->max_time_s ? STOP_TIME : STOP_NOT_YET;
}

static void show_progress(const Warmup *warmup)
{
    guint runs = warmup->sides[0].runs;
    if (warmup->contrasts->len == 0) {
        progress_show("%u process%s", runs, runs == 1 ? "" : "es");
        return;
    }
    const Contrast *contrast = &g_array_index(warmup->contrasts, Contrast, 0);
    progress_show(
        "%u process%s each: early %s (%s), steady %s (%s)", runs, runs == 1 ? "" : "es",
        format_change(contrast->early.ratio).text, verdict_word_name(contrast->early.word),
        format_change(contrast->steady.ratio).text, verdict_word_name(contrast->steady.word));
}

static bool run_block(Warmup *warmup, Schedule *schedule, Dataset *dataset, GError **error)
{
    g_autofree Subject **subjects = g_new(Subject *, warmup->side_count);
    for (guint side = 0; side < warmup->side_count; side++)
        subjects[side] = warmup->sides[side].subject;
    Sampler *sampler = warmup->lab.sampler;
    double start_s = sampler->now_s(sampler);
    bool ran = pairs_measure_block(&warmup->lab, subjects, schedule, dataset, error);
    warmup->elapsed_s += sampler->now_s(sampler) - start_s;
    return ran;
}

bool warmup_step(Warmup *warmup, GError **error)
{
    g_autoptr(GError) cause = NULL;
    bool ran = run_block(warmup, &warmup->schedule, warmup->dataset, &cause);
    guint runs = warmup->sides[0].runs;
    if (!ran && (!error_is_interrupt(cause) || runs == 0)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    /* Judging reads every iteration, so it is done ever more rarely; and more rarely still where
     * that takes longer than to run them. */
    bool brief = warmup->elapsed_s < BRIEF_ITERATION_S * warmup->iterations;
    if (runs > warmup->judged_runs + warmup->judged_runs / (brief ? 2 : 12))
        warmup_judge(warmup);
    warmup->stop = ran ? stop_reason(warmup) : STOP_INTERRUPTED;
    if (warmup->stop == STOP_NOT_YET && warmup->iterations >= MAX_HELD_ITERATIONS) {
        warmup->stop = STOP_RUNS;
        g_ptr_array_add(warmup->notes,
                        g_strdup_printf("Measuring stopped at the limit of %d million iterations "
                                        "in all. Time more work in each.",
                                        MAX_HELD_ITERATIONS / 1000000));
    }
    if (warmup->stop != STOP_NOT_YET)
        warmup_judge(warmup);
    show_progress(warmup);
    return true;
}

bool warmup_measure(Warmup *warmup, GError **error)
{
    g_autoptr(Dataset) unjudged = dataset_new(warmup->side_count);
    bool ran = true;
    progress_show("The first processes");
    for (guint i = 0; ran && i < warmup->lab.policy.warmup_runs; i++)
        ran = run_block(warmup, &(Schedule){0}, unjudged, error);
    while (ran && warmup->stop == STOP_NOT_YET)
        ran = warmup_step(warmup, error);
    progress_clear();
    return ran;
}

Warmup *warmup_behind(const Comparison *comparison, const GString *output, GError **error)
{
    IterationFormat format = {0};
    g_autoptr(GPtrArray) laps = iterations_parse(output->str, output->len, &format, 1, NULL);
    if (!laps || laps_longest(laps) < STEADY_MIN_ITERATIONS)
        return NULL;
    Lab lab = comparison->lab;
    lab.policy.max_time_s = fmin(lab.policy.max_time_s, BEHIND_BUDGET_S);
    lab.policy.min_pairs = LEAST_PROCESSES + 1;
    lab.policy.max_pairs = 4 * USUAL_PROCESSES;
    lab.policy.gate = false;
    g_autoptr(Warmup) warmup =
        warmup_new(&lab, (Subject *const *)comparison->subjects->pdata, 2, format);
    bool measured = true, early = false;
    while (measured && warmup->stop == STOP_NOT_YET && !early) {
        measured = warmup_step(warmup, NULL);
        for (guint i = 0; measured && i < warmup->contrasts->len; i++)
            early |= verdict_differs(&g_array_index(warmup->contrasts, Contrast, i).early);
    }
    progress_clear();
    if (!interrupt_check(error) || !measured)
        return NULL;
    warmup_judge(warmup);
    bool warms_up = false;
    for (guint i = 0; i < warmup->contrasts->len; i++)
        warms_up |= g_array_index(warmup->contrasts, Contrast, i).early_end > 0;
    return !early || !warms_up || warmup_find_tiers(warmup, error) ? g_steal_pointer(&warmup)
                                                                   : NULL;
}
