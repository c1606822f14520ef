#include "explain/compare_notes.h"

#include "measure/fitness.h"
#include "measure/judge.h"
#include "stats/humps.h"
#include "stats/summary.h"
#include <math.h>

static const char *label_of(const Comparison *comparison, guint side)
{
    return ((const Subject *)comparison->subjects->pdata[side])->label;
}

static char *ruled_out(const Verdict *verdict)
{
    if (!isfinite(verdict->high))
        return g_strdup("Nothing is ruled out yet.");
    Label above = format_percent(fabs(verdict->high - 1)),
          below = format_percent(fabs(verdict->low - 1));
    if (verdict->low > 1)
        return g_strdup_printf(
            "It did rise, by at most %s, but perhaps by less than the threshold.", above.text);
    if (verdict->high < 1)
        return g_strdup_printf(
            "It did fall, by at most %s, but perhaps by less than the threshold.", below.text);
    return g_strdup_printf("A rise of more than %s is ruled out, and so is a fall of more than %s.",
                           above.text, below.text);
}

static char *time_to_answer(const Comparison *comparison, const Verdict *verdict)
{
    double effort = judge_effort_left(verdict, &comparison->lab.policy);
    if (verdict->notes & VERDICT_STALE_PLACEMENT)
        return g_strdup("More runs would hardly help; see the note on placement.");
    const char *advice = comparison->stop == STOP_TIME   ? "; raise `--max-time`"
                         : comparison->stop == STOP_RUNS ? "; allow more runs"
                                                         : "";
    const double hopeless_effort = 1000, wide_span = 1.5;
    if (effort > hopeless_effort && verdict->high > wide_span * verdict->low)
        return g_strdup_printf("It is too soon to tell how long an answer would take%s.", advice);
    if (effort > hopeless_effort)
        return g_strdup("The change lies so near the threshold that more runs would hardly help.");
    return g_strdup_printf("An answer would take about %s longer%s.",
                           format_duration(comparison->elapsed_s * (effort - 1)).text, advice);
}

/* A cheap guess at what --lockstep checks properly. */
static bool suits_lockstep(const Comparison *comparison)
{
    const Policy *policy = &comparison->lab.policy;
    const double mapped_code_bytes = 4 << 20;
    bool suits = !policy->lockstep && metric_info(policy->metric)->feels_placement &&
                 comparison->subjects->len == 2 && comparison->stop != STOP_SETTLED;
    for (guint side = 0; suits && side < 2; side++) {
        g_autoptr(GArray) walls = dataset_block_means(comparison->dataset, side, METRIC_WALL);
        double wall_s = summary_of((double *)walls->data, walls->len).mean;
        double cpu_s = dataset_mean(comparison->dataset, side, METRIC_CPU);
        suits = cpu_s > 0.01 && fabs(cpu_s / wall_s - 1) < 0.03 &&
                dataset_mean(comparison->dataset, side, METRIC_MEMORY) <
                    mapped_code_bytes + fitness_memory_limit();
    }
    return suits;
}

void explain_inconclusive(Report *report, const Comparison *comparison, guint side)
{
    g_autofree char *bounds = ruled_out(&comparison->verdicts[side]);
    g_autofree char *outlook = time_to_answer(comparison, &comparison->verdicts[side]);
    const char *hint = " These programs look fit for `--lockstep`, which cancels most noise.";
    report_text(report, "%s %s%s", bounds, outlook, suits_lockstep(comparison) ? hint : "");
}

static void note_verdict(Report *report, const Comparison *comparison, guint side)
{
    const Verdict *verdict = &comparison->verdicts[side];
    const Policy *policy = &comparison->lab.policy;
    if (verdict->notes & VERDICT_MEANS_DECIDE)
        report_note(report,
                    "Occasional stalls make the means of %s and %s compare differently from "
                    "their typical runs, so the verdict is on the means.",
                    label_of(comparison, 0), label_of(comparison, side));
    if (verdict->notes & VERDICT_FEW_PAIRS)
        report_note(report,
                    "With only %u pairs, a stall of %s in up to one run of %.0f could have "
                    "been missed.",
                    verdict->pairs, label_of(comparison, side),
                    1 / (1 - pow(policy->alpha, 1.0 / verdict->pairs)));
    if (verdict->notes & VERDICT_STALE_PLACEMENT)
        report_note(
            report,
            "The code of %s or %s could not be given fresh placement in memory: it "
            "is on tmpfs, or another process is running it. Placement alone can shift times "
            "by 12%%, so the interval is that much wider. Copies on a disk avoid this.",
            label_of(comparison, 0), label_of(comparison, side));
}

static void note_first_run(Report *report, const Comparison *comparison, guint side)
{
    const Dataset *first =
        comparison->lab.policy.warmup_runs ? comparison->first_runs : comparison->dataset;
    if (dataset_pairs(first) == 0)
        return;
    g_autoptr(GArray) first_times = dataset_block_means(first, side, METRIC_WALL);
    g_autoptr(GArray) times = dataset_block_means(comparison->dataset, side, METRIC_WALL);
    double first_s = g_array_index(first_times, double, 0);
    double usual_s = median_of((double *)times->data, times->len);
    double spread_s = robust_stddev_of((double *)times->data, times->len);
    const double negligible_s = 0.005;
    if (times->len >= 3 && first_s - usual_s > fmax(fmax(usual_s / 2, negligible_s), 6 * spread_s))
        report_note(
            report,
            "The first run of %s took %s, against %s later; it probably filled a "
            "cache.%s",
            label_of(comparison, side), format_seconds(first_s).text, format_seconds(usual_s).text,
            first == comparison->dataset ? " `--warmup 1` leaves it out." : " It is not counted.");
}

static void note_humps(Report *report, const Comparison *comparison, guint side)
{
    Metric metric = comparison->lab.policy.metric;
    Unit unit = metric_info(metric)->unit;
    g_autoptr(GArray) values = dataset_block_means(comparison->dataset, side, metric);
    Humps humps;
    if (unit == UNIT_SECONDS && humps_find((double *)values->data, values->len, &humps))
        report_note(report,
                    "The timings of %s have two humps: %.0f%% of runs take about %s, and the "
                    "rest about %s.",
                    label_of(comparison, side), 100 * humps.low_share,
                    format_value(humps.low, unit).text, format_value(humps.high, unit).text);
}

static void note_odd_runs(Report *report, const Comparison *comparison, guint side)
{
    guint failed = 0, with_leftovers = 0;
    for (guint i = 0; i < comparison->dataset->observations->len; i++) {
        const Observation *run = dataset_at(comparison->dataset, i);
        failed += run->side == side && run->exit_code != 0;
        with_leftovers += run->side == side && run->leftovers > 0;
    }
    if (failed)
        report_note(report, "%u run%s of %s failed, and count because of `--ignore-failure`.",
                    failed, plural(failed), label_of(comparison, side));
    if (with_leftovers)
        report_note(report,
                    "%u run%s of %s left processes behind. They were ended, and their later "
                    "work is not counted.",
                    with_leftovers, plural(with_leftovers), label_of(comparison, side));
}

static void note_stolen_time(Report *report, const Comparison *comparison)
{
    double stolen_s = 0, wall_s = 0;
    for (guint i = 0; i < comparison->dataset->observations->len; i++) {
        stolen_s += dataset_at(comparison->dataset, i)->stolen_s;
        wall_s += dataset_at(comparison->dataset, i)->values[METRIC_WALL];
    }
    if (comparison->lab.policy.metric == METRIC_WALL && stolen_s > 0.03 * wall_s)
        report_note(report,
                    "Other programs took %s of the wall time. The verdict allows for that; "
                    "the times shown are as measured.",
                    format_percent(stolen_s / wall_s).text);
}

void explain_comparison_notes(Report *report, const Comparison *comparison)
{
    for (guint side = 0; side < comparison->subjects->len; side++) {
        if (side > 0)
            note_verdict(report, comparison, side);
        note_first_run(report, comparison, side);
        note_humps(report, comparison, side);
        note_odd_runs(report, comparison, side);
    }
    note_stolen_time(report, comparison);
    if (((const Subject *)comparison->subjects->pdata[0])->recipe->shares_setup)
        report_note(report, "The sides' `--setup` commands undo each other, so each ran again "
                            "whenever its side's turn came.");
    if (comparison->lab.policy.lockstep)
        report_note(report,
                    "In lockstep, the wall time of a run is the time that it had the core.");
    if (comparison->stop == STOP_INTERRUPTED)
        report_note(report, "Interrupted; this is what was measured until then.");
}
