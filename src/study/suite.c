/* Each verdict is valid however often it is looked at, so the order and the amount of measuring may
 * depend on the results. Bonferroni's bound then holds the error rate of the whole suite. */
#include "study/suite.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "measure/jobs.h"
#include "study/clearance.h"
#include <math.h>

/* A turn lasts about this long, so that caches are not cold for most runs; less if time is short.
 */
static const double longest_turn_s = 0.25, least_turns_each = 5;

static void entry_free(void *data)
{
    SuiteEntry *entry = data;
    g_free(entry->name);
    g_clear_pointer(&entry->comparison, comparison_free);
    g_clear_pointer(&entry->harness, harness_free);
    g_ptr_array_unref(entry->subjects);
    g_free(entry->output.path);
    g_free(entry->output.metric);
    g_free(entry->output.better);
    g_clear_error(&entry->failure);
    g_free(entry);
}

Suite *suite_new(double total_time_s)
{
    Suite *suite = g_new(Suite, 1);
    *suite = (Suite){g_ptr_array_new_with_free_func(entry_free), total_time_s};
    return suite;
}

void suite_free(Suite *suite)
{
    g_clear_pointer(&suite->card, scorecard_free);
    g_clear_pointer(&suite->sets[0], benchmark_set_free);
    g_clear_pointer(&suite->sets[1], benchmark_set_free);
    g_ptr_array_unref(suite->entries);
    g_free(suite);
}

SuiteEntry *suite_add(Suite *suite, const char *name, const Policy *policy)
{
    SuiteEntry *entry = g_new(SuiteEntry, 1);
    *entry = (SuiteEntry){g_strdup(name), subjects_new(), *policy};
    g_ptr_array_add(suite->entries, entry);
    return entry;
}

const GError *suite_first_failure(const Suite *suite)
{
    for (guint i = 0; i < suite->entries->len; i++)
        if (((SuiteEntry *)suite->entries->pdata[i])->failure)
            return ((SuiteEntry *)suite->entries->pdata[i])->failure;
    return NULL;
}

static guint pairs_of(const SuiteEntry *entry)
{
    if (entry->harness)
        return harness_pairs(entry->harness);
    return entry->comparison ? dataset_pairs(entry->comparison->dataset) : 0;
}

/* A gate's first duty is to catch regressions, so a likely one gets many times the usual share of
 * the time, and a benchmark that cannot be one gets less. */
static double weight_of(const Verdict *verdict, const Policy *policy)
{
    if (verdict->settled || verdict->high <= 1 + policy->threshold)
        return 0.25;
    if (!(verdict->ratio > 1 + policy->threshold))
        return 1;
    bool halfway_there = verdict->low * verdict->ratio > 1;
    return halfway_there ? 16 : 4;
}

static double entry_weight(const SuiteEntry *entry)
{
    if (entry->comparison)
        return weight_of(&entry->comparison->verdicts[1], &entry->policy);
    double weight = 0.25;
    const GPtrArray *tracks = harness_tracks(entry->harness);
    for (guint i = 0; i < tracks->len; i++) {
        const Track *track = tracks->pdata[i];
        if (track_is_gated(track))
            weight = fmax(weight, weight_of(&track->verdict, &entry->policy));
    }
    return weight;
}

static Policy shared_policy(const Suite *suite, const SuiteEntry *entry)
{
    Policy policy = entry->policy;
    policy.alpha /= MAX(suite->family, 1);
    return policy;
}

static void note_outcome(SuiteEntry *entry, bool measured)
{
    entry->finished |= !measured;
    if (error_is_interrupt(entry->failure))
        g_clear_error(&entry->failure);
}

static void step_harness(SuiteEntry *entry, const Lab *lab)
{
    double start_s = lab->sampler->now_s(lab->sampler);
    note_outcome(entry, harness_step(entry->harness, &entry->failure));
    entry->elapsed_s += lab->sampler->now_s(lab->sampler) - start_s;
}

static void judge_harness(const Suite *suite, SuiteEntry *entry)
{
    Policy policy = shared_policy(suite, entry);
    guint pairs = pairs_of(entry);
    bool settled = harness_judge(entry->harness, &policy,
                                 suite->regressions_only ? &entry->policy : NULL, false);
    entry->finished |=
        pairs >= policy.max_pairs ||
        (pairs >= policy.min_pairs && (settled || entry->elapsed_s >= policy.max_time_s));
}

static void step(const Suite *suite, SuiteEntry *entry, const Lab *lab)
{
    if (entry->harness) {
        step_harness(entry, lab);
        if (!entry->finished)
            judge_harness(suite, entry);
        return;
    }
    if (!entry->comparison) {
        Lab own = {lab->sampler, lab->rng, shared_policy(suite, entry)};
        entry->comparison = comparison_new(&own, (Subject **)entry->subjects->pdata, 2);
    }
    guint looked = entry->comparison->judged_blocks;
    note_outcome(entry, comparison_step(entry->comparison, &entry->failure));
    entry->elapsed_s = entry->comparison->elapsed_s;
    entry->finished |= entry->comparison->stop != STOP_NOT_YET;
    if (suite->regressions_only && !entry->finished && entry->comparison->judged_blocks > looked)
        entry->finished = entry->cleared = is_cleared(entry->comparison->dataset, &entry->policy);
}

/* One of the Samplers, and the entries that stay with it: every `stride`th from `first`. */
typedef struct {
    Suite *suite;
    guint first, stride;
} Worker;

static double spent_by(const Worker *worker)
{
    double seconds = 0;
    for (guint i = worker->first; i < worker->suite->entries->len; i += worker->stride)
        seconds += ((SuiteEntry *)worker->suite->entries->pdata[i])->elapsed_s;
    return seconds;
}

/* The undecided entry that has had least of its share of the time; NULL when none may go on. */
static SuiteEntry *choose(const Worker *worker, guint *undecided)
{
    bool overtime = spent_by(worker) >= worker->suite->total_time_s;
    SuiteEntry *chosen = NULL;
    double least = INFINITY;
    *undecided = 0;
    for (guint i = worker->first; i < worker->suite->entries->len; i += worker->stride) {
        SuiteEntry *entry = worker->suite->entries->pdata[i];
        *undecided += !entry->finished;
        bool owed = pairs_of(entry) < entry->policy.min_pairs;
        if (entry->finished || (overtime && !owed))
            continue;
        double share = owed ? -1 / (1 + entry->elapsed_s) : entry->elapsed_s / entry_weight(entry);
        if (share < least)
            chosen = entry, least = share;
    }
    return chosen;
}

static void show_progress(const Worker *worker, const SuiteEntry *entry, guint undecided)
{
    if (worker->first > 0)
        return;
    g_autofree char *context = g_strdup_printf("%u undecided, %s spent; measuring %s", undecided,
                                               format_seconds(spent_by(worker)).text, entry->name);
    progress_set_context(context);
    if (entry->harness)
        progress_show("pair %u", pairs_of(entry) + 1);
}

static bool measure(const Lab *lab, guint index, void *data, GError **error G_GNUC_UNUSED)
{
    Worker worker = *(Worker *)data;
    worker.first = index;
    guint undecided;
    double turn_s = fmin(longest_turn_s, worker.suite->total_time_s /
                                             (least_turns_each * worker.suite->entries->len));
    for (SuiteEntry *entry; !interrupt_requested() && (entry = choose(&worker, &undecided));) {
        show_progress(&worker, entry, undecided);
        double until_s = entry->elapsed_s + turn_s;
        do
            step(worker.suite, entry, lab);
        while (!entry->finished && entry->elapsed_s < until_s);
    }
    return true;
}

/* How many benchmarks a harness has is not known until it has run. */
static bool meet_harnesses(const Lab *lab, guint index, void *data, GError **error G_GNUC_UNUSED)
{
    Worker worker = *(Worker *)data;
    worker.first = index;
    for (guint i = index; i < worker.suite->entries->len; i += worker.stride) {
        SuiteEntry *entry = worker.suite->entries->pdata[i];
        if (!entry->is_harness || entry->finished || interrupt_requested())
            continue;
        entry->harness = harness_new(lab, (Subject **)entry->subjects->pdata, &entry->output);
        show_progress(&worker, entry, worker.suite->entries->len);
        step_harness(entry, lab);
    }
    return true;
}

static guint benchmarks_in(const SuiteEntry *entry)
{
    if (!entry->harness)
        return !entry->finished;
    guint count = 0;
    const GPtrArray *tracks = harness_tracks(entry->harness);
    for (guint i = 0; i < tracks->len; i++)
        count += track_is_gated(tracks->pdata[i]);
    return count;
}

void suite_run(Suite *suite, const Lab *lab)
{
    Worker worker = {suite, .stride = jobs_width(lab)};
    jobs_run(lab, worker.stride, meet_harnesses, &worker, NULL);
    for (guint i = 0; i < suite->entries->len; i++)
        suite->family += benchmarks_in(suite->entries->pdata[i]);
    for (guint i = 0; i < suite->entries->len; i++) {
        SuiteEntry *entry = suite->entries->pdata[i];
        entry->finished |= entry->harness && entry->policy.max_pairs <= 1;
    }
    jobs_run(lab, worker.stride, measure, &worker, NULL);
    progress_set_context(NULL);
    progress_clear();

    for (guint i = 0; i < suite->entries->len; i++) {
        SuiteEntry *entry = suite->entries->pdata[i];
        Policy policy = shared_policy(suite, entry);
        if (entry->harness)
            harness_judge(entry->harness, &policy, NULL, true);
        else if (entry->comparison)
            comparison_judge(entry->comparison);
        note_outcome(entry, true);
        suite->out_of_time |= !entry->finished && !interrupt_requested();
    }
    for (worker.first = 0; worker.first < worker.stride; worker.first++)
        suite->elapsed_s = fmax(suite->elapsed_s, spent_by(&worker));
    suite_collect(suite);
}
