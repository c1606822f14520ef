#include "study/harness.h"

#include "base/files.h"
#include "import/import.h"
#include "measure/judge.h"
#include "study/clearance.h"
#include <math.h>
#include <time.h>

/* The longest list of names that is handed to Google Benchmark's regular expressions. */
enum { MOST_FILTERED = 100 };

struct Harness {
    Sampler reader; /* stands before `inner`, to read each run's results before the next run */
    Sampler *inner;
    Lab lab;
    Subject *subjects[2];
    const HarnessOutput *output;
    BenchmarkSet *latest[2];
    GPtrArray *failures[2];
    Schedule schedule;
    Dataset *processes;
    GPtrArray *tracks;
    guint running; /* how many of the gated Tracks the harness is asked to run */
};

/* The clock that file times come from. */
static gint64 file_clock_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now.tv_sec * G_USEC_PER_SEC + now.tv_nsec / 1000;
}

static BenchmarkSet *read_results(const HarnessOutput *output, const Subject *subject,
                                  const LaunchResult *result, gint64 started_us, GError **error)
{
    if (!output->path) {
        const GString *text = result->output;
        return import_text(text ? text->str : "", text ? text->len : 0, "its standard output",
                           error);
    }
    g_autofree char *path = subject->directory && !g_path_is_absolute(output->path)
                                ? g_build_filename(subject->directory, output->path, NULL)
                                : g_strdup(output->path);
    BenchmarkSet *set = import_path_since(path, started_us, error);
    if (output->scratch)
        tree_remove(path);
    return set;
}

static bool run_and_read(Sampler *self, Subject *subject, const Conditions *conditions,
                         LaunchResult *result, GError **error)
{
    Harness *harness = (Harness *)self;
    const HarnessOutput *output = harness->output;
    Conditions capturing = *conditions;
    capturing.capture = !output->path;
    gint64 started_us = file_clock_us();
    if (!harness->inner->run(harness->inner, subject, &capturing, result, error))
        return false;
    g_autoptr(BenchmarkSet) set = read_results(output, subject, result, started_us, error);
    if (!set || (output->metric && !benchmark_set_choose_metric(set, output->metric, error))) {
        /* The reason may quote the program's output, which exports keep off the first line. */
        g_prefix_error(error, "cannot use the results of %s. The reason:\n  ", subject->label);
        return false;
    }
    if (output->better)
        benchmark_set_direct(set, g_ascii_strcasecmp(output->better, "higher") == 0);
    BenchmarkSet **latest = &harness->latest[subject == harness->subjects[1]];
    g_clear_pointer(latest, benchmark_set_free);
    *latest = g_steal_pointer(&set);
    return true;
}

static char *const *inner_code_files(Sampler *self, Subject *subject)
{
    Sampler *inner = ((Harness *)self)->inner;
    return inner->code_files(inner, subject);
}

static double inner_now_s(Sampler *self)
{
    Sampler *inner = ((Harness *)self)->inner;
    return inner->now_s(inner);
}

static void track_free(void *data)
{
    Track *track = data;
    g_free(track->name);
    g_array_unref(track->values[0]);
    g_array_unref(track->values[1]);
    dataset_free(track->pairs);
    g_free(track);
}

Harness *harness_new(const Lab *lab, Subject *const subjects[2], const HarnessOutput *output)
{
    Harness *harness = g_new0(Harness, 1);
    harness->reader =
        (Sampler){.run = run_and_read, .code_files = inner_code_files, .now_s = inner_now_s};
    harness->inner = lab->sampler;
    harness->lab = *lab;
    harness->lab.sampler = &harness->reader;
    harness->output = output;
    harness->processes = dataset_new(2);
    harness->tracks = g_ptr_array_new_with_free_func(track_free);
    for (int side = 0; side < 2; side++) {
        harness->subjects[side] = subject_ref(subjects[side]);
        harness->failures[side] = g_ptr_array_new_with_free_func(g_free);
    }
    return harness;
}

void harness_free(Harness *harness)
{
    for (int side = 0; side < 2; side++) {
        subject_unref(harness->subjects[side]);
        g_clear_pointer(&harness->latest[side], benchmark_set_free);
        g_ptr_array_unref(harness->failures[side]);
    }
    dataset_free(harness->processes);
    g_ptr_array_unref(harness->tracks);
    g_free(harness);
}

guint harness_pairs(const Harness *harness)
{
    return dataset_pairs(harness->processes);
}

const GPtrArray *harness_tracks(const Harness *harness)
{
    return harness->tracks;
}

const GPtrArray *harness_failures(const Harness *harness, int side)
{
    return harness->failures[side];
}

bool track_is_gated(const Track *track)
{
    return !track->secondary && track->pairs->observations->len;
}

static void open_tracks(Harness *harness, int side)
{
    const BenchmarkSet *set = harness->latest[side];
    for (guint i = 0; i < set->benchmarks->len; i++) {
        const Benchmark *found = set->benchmarks->pdata[i];
        if (side && benchmark_set_find(harness->latest[0], found->name, found->measure.metric))
            continue;
        Track *track = g_new(Track, 1);
        *track = (Track){
            .name = g_strdup(found->name),
            .measure = found->measure,
            .secondary = found->secondary,
            .values = {g_array_new(false, false, sizeof(double)),
                       g_array_new(false, false, sizeof(double))},
            .pairs = dataset_new(2),
            .verdict = {.ratio = 1, .low = 0, .high = INFINITY},
        };
        track->measure.scale = 1;
        g_ptr_array_add(harness->tracks, track);
    }
}

/* The slot of an Observation that holds the Track's values. */
static Metric metric_of(const Track *track)
{
    return measure_is_timed(&track->measure) ? METRIC_WALL : METRIC_MEMORY;
}

static void extend_track(Harness *harness, Track *track)
{
    double costs[2] = {NAN, NAN};
    for (int side = 0; side < 2; side++) {
        const Benchmark *found =
            benchmark_set_find(harness->latest[side], track->name, track->measure.metric);
        if (!found)
            continue;
        double mean = found->summary.mean;
        g_array_append_val(track->values[side], mean);
        costs[side] = track->measure.higher_is_better ? 1 / mean : mean;
    }
    if (!isfinite(costs[0] + costs[1]) || costs[0] < 0 || costs[1] < 0)
        return;
    guint end = harness->processes->observations->len, pair = dataset_pairs(track->pairs);
    for (guint i = end - 2; i < end; i++) {
        Observation observation = *dataset_at(harness->processes, i);
        observation.pair = observation.block = pair;
        observation.stolen_s = 0;
        observation.values[metric_of(track)] = costs[observation.side];
        dataset_add(track->pairs, &observation);
    }
}

static void note_failures(Harness *harness, int side)
{
    const GPtrArray *failed = harness->latest[side]->failed;
    for (guint i = 0; i < failed->len; i++)
        if (!g_ptr_array_find_with_equal_func(harness->failures[side], failed->pdata[i],
                                              g_str_equal, NULL))
            g_ptr_array_add(harness->failures[side], g_strdup(failed->pdata[i]));
}

bool harness_step(Harness *harness, GError **error)
{
    if (!pairs_measure_block(&harness->lab, harness->subjects, &harness->schedule,
                             harness->processes, error))
        return false;
    for (int side = 0; side < 2; side++) {
        if (harness_pairs(harness) == 1)
            open_tracks(harness, side);
        note_failures(harness, side);
    }
    bool gated = false;
    for (guint i = 0; i < harness->tracks->len; i++) {
        extend_track(harness, harness->tracks->pdata[i]);
        gated |= track_is_gated(harness->tracks->pdata[i]);
    }
    return gated || fail(error, "the two sides have no benchmark in common");
}

static void set_filter(Subject **subject, const char *filter)
{
    Subject *narrowed = subject_copy(*subject);
    GStrv env = narrowed->recipe->env ? narrowed->recipe->env : g_new0(char *, 1);
    narrowed->recipe->env = g_environ_setenv(env, "BENCHMARK_FILTER", filter, true);
    subject_unref(*subject);
    *subject = narrowed;
}

/* Google Benchmark takes its filter from the environment too, so it can be left to run the
 * undecided benchmarks alone. That is done each time their number has halved. */
static void narrow(Harness *harness, const GPtrArray *undecided)
{
    if (!undecided->len || undecided->len > MIN(harness->running / 2, MOST_FILTERED) ||
        !g_str_equal(harness->latest[0]->format, "Google Benchmark") ||
        !g_str_equal(harness->latest[1]->format, "Google Benchmark"))
        return;
    g_autoptr(GString) filter = g_string_new("^(");
    for (guint i = 0; i < undecided->len; i++) {
        /* A dot stands for each special character, whose escapes differ between dialects. */
        g_autofree char *name = g_strdup(undecided->pdata[i]);
        g_string_append_printf(filter, "%s%s", i ? "|" : "",
                               g_strdelimit(name, "\\^$|?*+()[]{}", '.'));
    }
    g_string_append(filter, ")$");
    set_filter(&harness->subjects[0], filter->str);
    set_filter(&harness->subjects[1], filter->str);
    harness->running = undecided->len;
}

bool harness_judge(Harness *harness, const Policy *policy, const Policy *clearing, bool all)
{
    g_autoptr(GPtrArray) undecided = g_ptr_array_new();
    guint gated = 0;
    for (guint i = 0; i < harness->tracks->len; i++) {
        Track *track = harness->tracks->pdata[i];
        if (!track->pairs->observations->len || (track->secondary && !all))
            continue;
        Policy own = *policy;
        own.metric = metric_of(track);
        track->verdict = judge_dataset(track->pairs, 1, &own);
        gated += !track->secondary;
        if (track->secondary || track->verdict.settled)
            continue;
        own.alpha = clearing ? clearing->alpha : 0;
        track->cleared |= clearing && is_cleared(track->pairs, &own);
        if (!track->cleared)
            g_ptr_array_add(undecided, track->name);
    }
    if (!harness->running)
        harness->running = gated;
    narrow(harness, undecided);
    return !undecided->len;
}
