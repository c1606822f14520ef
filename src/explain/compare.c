#include "explain/compare.h"

#include "explain/compare_notes.h"
#include "explain/verdict.h"
#include "measure/judge.h"
#include "stats/summary.h"
#include <math.h>

static const Subject *side_of(const Comparison *comparison, guint side)
{
    return comparison->subjects->pdata[side];
}

static const char *result_name(const Subject *subject)
{
    return subject->recipe->name ? subject->recipe->name : subject->recipe->side;
}

static bool is_available(const Comparison *comparison, Metric metric)
{
    for (guint side = 0; side < comparison->subjects->len; side++)
        if (isnan(dataset_mean(comparison->dataset, side, metric)))
            return false;
    return true;
}

/* [metric × sides + side]. Where a metric is unavailable, they have no samples. */
static Verdict *judge_every_metric(const Comparison *comparison)
{
    guint sides = comparison->subjects->len;
    Verdict *verdicts = g_new0(Verdict, METRIC_COUNT * sides);
    Policy policy = comparison->lab.policy;
    for (policy.metric = 0; policy.metric < METRIC_COUNT; policy.metric++) {
        bool chosen = policy.metric == comparison->lab.policy.metric;
        for (guint side = 1; side < sides && (chosen || is_available(comparison, policy.metric));
             side++)
            verdicts[policy.metric * sides + side] =
                chosen ? comparison->verdicts[side]
                       : judge_dataset(comparison->dataset, side, &policy);
    }
    return verdicts;
}

static void document_parameters(json_object *entry, char *const *parameters)
{
    for (; parameters && *parameters; parameters++) {
        g_auto(GStrv) parts = g_strsplit(*parameters, "=", 2);
        json_set_text(json_ensure_object(entry, "parameters"), parts[0], parts[1]);
    }
}

static void document_runs(json_object *entry, const Dataset *dataset, guint side)
{
    json_object *peaks = json_ensure_array(entry, "memory_usage_byte");
    json_object *exit_codes = json_ensure_array(entry, "exit_codes");
    json_object *blocks = json_ensure_array(entry, "blocks");
    json_object *stolen = json_ensure_array(entry, "stolen");
    for (guint i = 0; i < dataset->observations->len; i++) {
        const Observation *run = dataset_at(dataset, i);
        if (run->side != side)
            continue;
        double peak = run->values[METRIC_MEMORY];
        json_object_array_add(peaks, isnan(peak) ? NULL : json_object_new_int64(peak));
        json_object_array_add(exit_codes, json_object_new_int(run->exit_code));
        json_object_array_add(blocks, json_object_new_int64(run->block));
        json_object_array_add(stolen, json_number(run->stolen_s));
    }
}

static void document_side(Report *report, const Comparison *comparison, guint side)
{
    const Dataset *dataset = comparison->dataset;
    const Subject *subject = side_of(comparison, side);
    g_autoptr(GArray) times = dataset_values(dataset, side, METRIC_WALL);
    json_object *entry =
        document_add_result(report, result_name(subject), (double *)times->data, times->len);
    json_set_number(entry, "user", dataset_mean(dataset, side, METRIC_USER));
    json_set_number(entry, "system", dataset_mean(dataset, side, METRIC_SYSTEM));
    document_runs(entry, dataset, side);
    document_parameters(entry, subject->recipe->parameters);
    if (subject->commit)
        json_set_text(entry, "commit", subject->commit);
    if (side > 0)
        document_set_verdict(entry, &comparison->verdicts[side]);

    Metric metric = comparison->lab.policy.metric;
    g_autoptr(GArray) values = dataset_values(dataset, side, metric);
    if (metric != METRIC_WALL)
        json_object_object_add(entry, "values", json_numbers((double *)values->data, values->len));
}

static void document_metric(Report *report, const Comparison *comparison, Metric metric,
                            const Verdict *verdicts)
{
    static const char *const stops[] = {
        [STOP_NOT_YET] = "failed", [STOP_SETTLED] = "settled",         [STOP_TIME] = "time",
        [STOP_RUNS] = "runs",      [STOP_INTERRUPTED] = "interrupted",
    };
    bool aside = metric != comparison->lab.policy.metric;
    for (guint side = 1; side < comparison->subjects->len; side++) {
        const Verdict *verdict = &verdicts[metric * comparison->subjects->len + side];
        if (aside && verdict->samples == 0)
            continue;
        VerdictKey key = {result_name(side_of(comparison, side)), metric_info(metric)->name,
                          .aside = aside};
        json_object *entry = document_add_comparison(report, key, verdict);
        json_set_integer(entry, "pairs", verdict->pairs);
        if (!aside)
            json_set_text(entry, "stopped", stops[comparison->stop]);
    }
}

static void document_all(Report *report, const Comparison *comparison, const Verdict *verdicts)
{
    for (guint side = 0; side < comparison->subjects->len; side++)
        document_side(report, comparison, side);
    Metric chosen = comparison->lab.policy.metric;
    document_metric(report, comparison, chosen, verdicts);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric != chosen)
            document_metric(report, comparison, metric, verdicts);
}

void document_comparison(Report *report, const Comparison *comparison)
{
    g_autofree Verdict *verdicts = judge_every_metric(comparison);
    document_all(report, comparison, verdicts);
}

static void explain_answer(Report *report, const Comparison *comparison, guint side)
{
    const Verdict *verdict = &comparison->verdicts[side];
    const Policy *policy = &comparison->lab.policy;
    const char *label = side_of(comparison, side)->label, *first = side_of(comparison, 0)->label;
    g_autofree char *who =
        policy->metric == METRIC_WALL
            ? g_strdup(label)
            : g_strdup_printf("In %s, %s", metric_info(policy->metric)->title, label);
    g_autofree char *phrase = verdict_phrase(verdict, policy->metric);
    g_autofree char *against =
        g_str_equal(first, "OLD") ? g_strdup("") : g_strdup_printf(" (against %s)", first);
    report_answer(report, verdict_tone(verdict), "%s is %s%s.", who, phrase, against);
    if (verdict->word == VERDICT_INCONCLUSIVE)
        explain_inconclusive(report, comparison, side);
}

static void explain_sides(Report *report, const Comparison *comparison)
{
    Metric metric = comparison->lab.policy.metric;
    Unit unit = metric_info(metric)->unit;
    Table *table = report_table(report, "lrrrrl", "", "mean", "± σ", "min", "max", "command");
    for (guint side = 0; side < comparison->subjects->len; side++) {
        g_autoptr(GArray) values = dataset_values(comparison->dataset, side, metric);
        Summary summary = summary_of((double *)values->data, values->len);
        table_cell(table, TONE_PLAIN, "%s", side_of(comparison, side)->label);
        table_cell(table, TONE_PLAIN, "%s", format_value(summary.mean, unit).text);
        table_cell(table, TONE_QUIET, "%s",
                   summary.count > 1 ? format_value(summary.stddev, unit).text : "");
        table_cell(table, TONE_QUIET, "%s", format_value(summary.min, unit).text);
        table_cell(table, TONE_QUIET, "%s", format_value(summary.max, unit).text);
        table_cell(table, TONE_PLAIN, "`%s`", side_of(comparison, side)->recipe->side);
    }
}

static void explain_distributions(Report *report, const Comparison *comparison)
{
    Metric metric = comparison->lab.policy.metric;
    Distribution *distribution = report_distribution(report, metric_info(metric)->unit);
    for (guint side = 0; side < comparison->subjects->len; side++) {
        g_autoptr(GArray) values = dataset_values(comparison->dataset, side, metric);
        distribution_add(distribution, side_of(comparison, side)->label, (double *)values->data,
                         values->len);
    }
}

static void add_metric_row(Table *table, const Comparison *comparison, Metric metric, guint side,
                           const Verdict *verdict)
{
    const MetricInfo *info = metric_info(metric);
    table_cell(table, TONE_PLAIN, "%s", info->title);
    double before = dataset_mean(comparison->dataset, 0, metric);
    double after = dataset_mean(comparison->dataset, side, metric);
    table_cell(table, TONE_PLAIN, "%s", format_value(before, info->unit).text);
    table_cell(table, TONE_PLAIN, "%s", format_value(after, info->unit).text);
    Tone tone = verdict_differs(verdict) ? verdict_tone(verdict) : TONE_QUIET;
    table_cell(table, tone, "%s", format_change(after == before ? 1 : after / before).text);
    table_cell(table, TONE_QUIET, "%s", verdict_interval(verdict).text);
}

static void explain_other_metrics(Report *report, const Comparison *comparison, guint side,
                                  const Verdict *verdicts)
{
    Table *table = report_table(report, "lrrrl", "", side_of(comparison, 0)->label,
                                side_of(comparison, side)->label, "change", "interval");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        const Verdict *verdict = &verdicts[metric * comparison->subjects->len + side];
        /* The kernel splits CPU time into user and system by sampling, so only the sum is shown. */
        bool shown = metric != comparison->lab.policy.metric && metric != METRIC_USER &&
                     metric != METRIC_SYSTEM;
        if (shown && verdict->samples > 0)
            add_metric_row(table, comparison, metric, side, verdict);
    }
    if (!is_available(comparison, METRIC_INSTRUCTIONS)) {
        const char *cells[] = {"hardware counters", "", "", "", "unavailable"};
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            table_cell(table, TONE_QUIET, "%s", cells[i]);
    }
}

static void explain_history(Report *report, const Comparison *comparison)
{
    Chart *chart = report_chart(report, "The interval as it narrowed", "pairs", UNIT_RATIO);
    chart->page_only = true;
    Trace *trace = chart_trace(chart, side_of(comparison, 1)->label, TRACE_LINE);
    for (guint i = 0; i < comparison->history->len; i++) {
        const Verdict *verdict = &g_array_index(comparison->history, Verdict, i);
        bool bounded = verdict->high < 1.5 * verdict->low;
        trace_add(trace, (Point){verdict->pairs, verdict->ratio, bounded ? verdict->low : 0,
                                 bounded ? verdict->high : 0});
    }
}

void explain_comparison(Report *report, const Comparison *comparison)
{
    guint sides = comparison->subjects->len, pairs = dataset_pairs(comparison->dataset);
    g_autofree Verdict *verdicts = judge_every_metric(comparison);
    document_all(report, comparison, verdicts);
    if (pairs == 0) {
        report_answer(report, TONE_WARNING, "Stopped before a whole pair was measured.");
        return;
    }
    for (guint side = 1; side < sides; side++)
        explain_answer(report, comparison, side);
    const Policy *policy = &comparison->lab.policy;
    report_text(report, "%u %s%s in %s, at %g%% confidence, with a threshold of %g%%.", pairs,
                sides == 2 ? "pair" : "round", plural(pairs),
                format_duration(comparison->elapsed_s).text, 100 * (1 - policy->alpha),
                100 * policy->threshold)
        ->tone = TONE_QUIET;
    explain_sides(report, comparison);
    explain_distributions(report, comparison);
    const guint most_tables = 3;
    for (guint side = 1; side < sides && sides - 1 <= most_tables; side++)
        explain_other_metrics(report, comparison, side, verdicts);
    explain_history(report, comparison);
    explain_comparison_notes(report, comparison);
}
