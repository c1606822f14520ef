#include "measure/fitness.h"

#include "measure/habits.h"
#include <math.h>
#include <unistd.h>

typedef struct {
    double least_cpu_s; /* of its runs alone */
    guint short_streak; /* runs in lockstep, in a row, that took clearly less */
} Record;

struct Fitness {
    Sampler *plain;
    GHashTable *accepted; /* Subject to Record */
};

Fitness *fitness_new(Sampler *plain)
{
    Fitness *fitness = g_new(Fitness, 1);
    *fitness =
        (Fitness){plain, g_hash_table_new_full(NULL, NULL, (GDestroyNotify)subject_unref, g_free)};
    return fitness;
}

void fitness_free(Fitness *fitness)
{
    g_hash_table_unref(fitness->accepted);
    g_free(fitness);
}

double fitness_memory_limit(void)
{
    const double usual_bytes = 512 << 10, libc_bytes = 256 << 10;
    long level_2_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    return (level_2_bytes > 0 ? level_2_bytes : usual_bytes) + libc_bytes;
}

static bool check_habits(Fitness *fitness, Subject *subject, GError **error)
{
    g_auto(Habits) habits = {0};
    g_auto(LaunchResult) result = {0};
    Conditions watched = {.runner = habits_watch, .runner_data = &habits};
    if (!fitness->plain->run(fitness->plain, subject, &watched, &result, error))
        return false;
    if (habits.unfit)
        return fail(error, "--lockstep does not suit %s: it %s", subject->label, habits.unfit);
    if (habits.data_bytes > fitness_memory_limit())
        return fail(error,
                    "--lockstep does not suit %s: it holds %s of data, and above %s the sides "
                    "would compete for cache",
                    subject->label, format_bytes(habits.data_bytes).text,
                    format_bytes(fitness_memory_limit()).text);
    return true;
}

/* Gives the time that the run spent off the CPU. */
static bool run_alone(Fitness *fitness, Subject *subject, Record *record, double *waited_s,
                      GError **error)
{
    g_auto(LaunchResult) result = {0};
    if (!fitness->plain->run(fitness->plain, subject, &(Conditions){0}, &result, error))
        return false;
    double cpu_s = result.observation.values[METRIC_CPU];
    record->least_cpu_s = fmin(record->least_cpu_s, cpu_s);
    *waited_s = observation_judged_value(&result.observation, METRIC_WALL) - cpu_s;
    return true;
}

/* No list of system calls shows every wait: a read, a poll or a futex may or may not block. Noise
 * can look like waiting too, so one run without any is enough. */
static bool check_never_waits(Fitness *fitness, Subject *subject, Record *record, GError **error)
{
    enum { TRIES = 5 };
    const double negligible_s = 0.001, negligible_fraction = 0.01;
    double least_s = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double waited_s;
        if (!run_alone(fitness, subject, record, &waited_s, error))
            return false;
        least_s = fmin(least_s, waited_s);
        if (least_s < negligible_s + negligible_fraction * record->least_cpu_s)
            return true;
    }
    return fail(error, "--lockstep does not suit %s: it sleeps or waits, for %s of each run",
                subject->label, format_seconds(least_s).text);
}

static bool check_fit(Fitness *fitness, Subject *subject, GError **error)
{
    if (g_hash_table_contains(fitness->accepted, subject))
        return true;
    Record record = {.least_cpu_s = INFINITY};
    if (!check_habits(fitness, subject, error) ||
        !check_never_waits(fitness, subject, &record, error))
        return false;
    g_hash_table_insert(fitness->accepted, subject_ref(subject), g_memdup2(&record, sizeof record));
    return true;
}

/* Both sides' hooks run before either side does, so the later could undo the earlier. */
static bool check_hooks(const Subject *a, const Subject *b, GError **error)
{
    bool prepares_differ = g_strcmp0(a->recipe->prepare, b->recipe->prepare) != 0;
    if (a->recipe->shares_setup || (prepares_differ && g_strcmp0(a->directory, b->directory) == 0))
        return fail(error,
                    "--lockstep does not suit these sides: they would run at once, and each needs "
                    "its own %s just before",
                    a->recipe->shares_setup ? "--setup" : "--prepare");
    return true;
}

bool fitness_check_pair(Fitness *fitness, Subject *a, Subject *b, GError **error)
{
    return check_hooks(a, b, error) && check_fit(fitness, a, error) && check_fit(fitness, b, error);
}

/* Sharing a core never makes work cheaper. Noise in the runs alone could make it look so, so each
 * doubt brings another of those. */
bool fitness_check_run(Fitness *fitness, Subject *subject, const LaunchResult *result,
                       GError **error)
{
    enum { TELLING_STREAK = 3 };
    const double clearly_less = 0.85, negligible_s = 0.001;
    Record *record = g_hash_table_lookup(fitness->accepted, subject);
    double cpu_s = result->observation.values[METRIC_CPU], waited_s;
    bool is_short = cpu_s < clearly_less * record->least_cpu_s - negligible_s;
    record->short_streak = is_short ? record->short_streak + 1 : 0;
    if (record->short_streak == TELLING_STREAK)
        return fail(error,
                    "--lockstep does not suit %s: it works by the clock, for %s alone but for %s "
                    "on a shared core",
                    subject->label, format_seconds(record->least_cpu_s).text,
                    format_seconds(cpu_s).text);
    return !is_short || run_alone(fitness, subject, record, &waited_s, error);
}
