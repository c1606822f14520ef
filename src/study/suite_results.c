/* A measured Suite as two BenchmarkSets and a Scorecard, so that it is shown as files are. */
#include "study/suite.h"

#include "measure/judge.h"
#include <math.h>

/* `verdicts` maps each Benchmark of the old side to what is known of its Match. */
typedef struct {
    Suite *suite;
    GHashTable *verdicts;
} Collector;

static void collect(Collector *collector, const char *name, Measure measure, bool secondary,
                    GArray *const values[2], Match judged)
{
    for (int side = 0; side < 2; side++) {
        if (!values[side]->len)
            continue;
        Benchmark *benchmark = benchmark_set_add(collector->suite->sets[side], name, NULL, measure);
        benchmark->secondary = secondary;
        for (guint i = 0; i < values[side]->len; i++) {
            benchmark_add(benchmark, g_array_index(values[side], double, i));
            benchmark_end_process(benchmark);
        }
        if (side == 0)
            g_hash_table_insert(collector->verdicts, benchmark, g_memdup2(&judged, sizeof judged));
    }
}

static Measure measure_for(Metric metric)
{
    const MetricInfo *info = metric_info(metric);
    return measure_named((Measure){.unit = info->unit, .scale = 1},
                         metric == METRIC_WALL ? "time" : info->name);
}

static void collect_metric(Collector *collector, const SuiteEntry *entry, Metric metric)
{
    const Comparison *comparison = entry->comparison;
    g_autoptr(GArray) before = dataset_values(comparison->dataset, 0, metric);
    g_autoptr(GArray) after = dataset_values(comparison->dataset, 1, metric);
    Policy policy = comparison->lab.policy;
    bool secondary = metric != policy.metric;
    policy.metric = metric;
    Verdict verdict =
        secondary ? judge_dataset(comparison->dataset, 1, &policy) : comparison->verdicts[1];
    collect(collector, entry->name, measure_for(metric), secondary, (GArray *[]){before, after},
            (Match){.verdict = verdict, .cleared = entry->cleared && !secondary});
}

static void collect_comparison(Collector *collector, const SuiteEntry *entry)
{
    if (!dataset_pairs(entry->comparison->dataset))
        return;
    collect_metric(collector, entry, entry->policy.metric);
    if (entry->policy.metric != METRIC_MEMORY)
        collect_metric(collector, entry, METRIC_MEMORY);
}

static char *name_within(const SuiteEntry *entry, const char *name)
{
    return g_strconcat(entry->name, *entry->name ? "/" : "", name, NULL);
}

static void collect_harness(Collector *collector, const SuiteEntry *entry)
{
    const GPtrArray *tracks = harness_tracks(entry->harness);
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        g_autofree char *name = name_within(entry, track->name);
        collect(collector, name, track->measure, track->secondary, track->values,
                (Match){.verdict = track->verdict, .cleared = track->cleared});
    }
    for (int side = 0; side < 2; side++) {
        const GPtrArray *failures = harness_failures(entry->harness, side);
        for (guint i = 0; i < failures->len; i++) {
            g_autofree char *name = name_within(entry, failures->pdata[i]);
            benchmark_set_add_failure(collector->suite->sets[side], name);
        }
    }
}

void suite_collect(Suite *suite)
{
    g_autoptr(GHashTable) verdicts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Collector collector = {suite, verdicts};
    for (int side = 0; side < 2; side++)
        suite->sets[side] = benchmark_set_new();
    for (guint i = 0; i < suite->entries->len; i++) {
        const SuiteEntry *entry = suite->entries->pdata[i];
        if (entry->harness)
            collect_harness(&collector, entry);
        else if (entry->comparison)
            collect_comparison(&collector, entry);
    }
    for (int side = 0; side < 2; side++)
        benchmark_set_finish(suite->sets[side]);
    suite->card = scorecard_match(suite->sets[0], suite->sets[1]);
    for (guint i = 0; i < suite->card->matches->len; i++) {
        Match *match = scorecard_at(suite->card, i);
        const Match *judged = g_hash_table_lookup(verdicts, match->before);
        match->verdict = judged->verdict;
        match->cleared = judged->cleared;
    }
}
