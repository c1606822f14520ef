#include "study/profiling.h"

#include <math.h>

/* Long runs are sampled less often, which bounds memory and the cost of unwinding. */
static const double hits_per_run = 20000, usual_period_s = 125e-6;

/* Reads the files now, before a command of the other side can replace them. */
static void read_images(Profiling *profiling, guint side, const Recording *recording)
{
    Sampler *sampler = profiling->lab.sampler;
    char *const *files = sampler->code_files(sampler, profiling->originals[side]);
    for (; files && *files; files++)
        tally_add_image(profiling->matching->tallies[side],
                        images_open(profiling->profiler.images, *files));
    for (guint i = 0; i < recording->places->len; i++) {
        Image *image = g_array_index(recording->places, Place, i).image;
        if (image)
            image_binary(image);
    }
}

static bool run_profiled(Launcher *launcher, Subject *subject, const Launch *launch,
                         LaunchResult *result, void *data, GError **error)
{
    Profiling *profiling = data;
    guint side = subject == profiling->subjects[1];
    g_clear_pointer(&profiling->recordings[side], recording_free);
    profiling->recordings[side] =
        profiler_run(&profiling->profiler, launcher, launch, result, error);
    if (!profiling->recordings[side])
        return false;
    read_images(profiling, side, profiling->recordings[side]);
    if (profiling->recorders[side]) {
        g_clear_pointer(&profiling->logs[side], jit_log_free);
        profiling->logs[side] = jit_recorder_collect(profiling->recorders[side]);
    }
    return true;
}

static bool prepare_side(Profiling *profiling, guint side, Subject *subject, GError **error)
{
    Sampler *sampler = profiling->lab.sampler;
    profiling->originals[side] = profiling->subjects[side] = subject;
    const Runtime *runtime = runtime_recognise(sampler->code_files(sampler, subject));
    if (!runtime)
        return true;
    profiling->recorders[side] = jit_recorder_new(runtime, subject, error);
    if (profiling->recorders[side])
        profiling->subjects[side] = jit_recorder_subject(profiling->recorders[side]);
    return profiling->recorders[side] != NULL;
}

Profiling *profiling_new(const Lab *lab, Subject *const subjects[2], ProfilerKind kind,
                         double cpu_s, GError **error)
{
    g_autoptr(Profiling) profiling = g_new0(Profiling, 1);
    profiling->lab = *lab;
    profiling->profiler = (Profiler){kind, 0, images_new()};
    profiling->period_s = MAX(usual_period_s, cpu_s / hits_per_run);
    profiling->matching = matching_new();
    profiling->dataset = dataset_new(2);
    profiling->schedule = (Schedule){.runner = run_profiled, .runner_data = profiling};
    if (!prepare_side(profiling, 0, subjects[0], error) ||
        !prepare_side(profiling, 1, subjects[1], error))
        return NULL;
    return g_steal_pointer(&profiling);
}

void profiling_free(Profiling *profiling)
{
    for (guint side = 0; side < 2; side++) {
        g_clear_pointer(&profiling->recordings[side], recording_free);
        g_clear_pointer(&profiling->logs[side], jit_log_free);
        g_clear_pointer(&profiling->recorders[side], jit_recorder_free);
    }
    dataset_free(profiling->dataset);
    matching_free(profiling->matching);
    images_free(profiling->profiler.images);
    g_free(profiling);
}

static bool measure_pair(Profiling *profiling, GError **error)
{
    /* A fixed period would meet a short or regular program at the same points in every run. */
    profiling->profiler.period_s = profiling->period_s * gsl_ran_flat(profiling->lab.rng, 0.8, 1.2);
    if (!pairs_measure_block(&profiling->lab, profiling->subjects, &profiling->schedule,
                             profiling->dataset, error))
        return false;
    if (!profiling->recordings[0] || !profiling->recordings[1])
        return fail(error, "the commands do not run on this machine");
    return true;
}

/* Each thread has a timer of its own, so one that is shorter than the period is never seen. */
static double period_for_threads(const Profiling *profiling)
{
    const double hits_per_thread = 10, most_hits_per_run = 10 * hits_per_run;
    double period_s = INFINITY, longest_s = 0;
    for (guint side = 0; side < 2; side++) {
        double cpu_s = dataset_mean(profiling->dataset, side, METRIC_CPU);
        guint threads = profiling->recordings[side]->threads;
        period_s = threads ? MIN(period_s, cpu_s / threads / hits_per_thread) : period_s;
        longest_s = MAX(longest_s, cpu_s);
    }
    return MAX(period_s, longest_s / most_hits_per_run);
}

/* The first pair is made again if it shows that the period is far too long. */
static bool suit_period_to_threads(Profiling *profiling, GError **error)
{
    double period_s = period_for_threads(profiling);
    if (period_s > profiling->period_s / 2)
        return true;
    profiling->period_s = period_s;
    dataset_free(profiling->dataset);
    profiling->dataset = dataset_new(2);
    return measure_pair(profiling, error);
}

bool profiling_add_pair(Profiling *profiling, GError **error)
{
    if (!measure_pair(profiling, error) ||
        (profiling_pairs(profiling) == 0 && !suit_period_to_threads(profiling, error)))
        return false;
    for (guint side = 0; side < 2; side++)
        tally_add(profiling->matching->tallies[side], profiling->recordings[side],
                  profiling->logs[side]);
    return true;
}

guint profiling_pairs(const Profiling *profiling)
{
    return profiling->matching->tallies[0]->runs;
}

guint profiling_programs(const Profiling *profiling, guint side)
{
    return profiling->recordings[side] ? profiling->recordings[side]->programs : 0;
}

double profiling_blind_s(const Profiling *profiling, guint side)
{
    const Recording *recording = profiling->recordings[side];
    return recording ? recording->threads * profiling->profiler.period_s : 0;
}
