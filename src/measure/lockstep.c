#include "measure/lockstep.h"

#include "measure/habits.h"
#include <math.h>
#include <sched.h>
#include <unistd.h>

enum { SIDES = 2 };

typedef struct {
    Sampler interface;
    Sampler *plain;
    Launcher *launchers[SIDES];
    GHashTable *accepted; /* Subjects that passed the check */
    Subject *waiting;     /* ran with its partner, and has not been asked for yet */
    LaunchResult waiting_result;
} Lockstep;

/* One pair on its way. The first side's Runner starts it held, then runs the second side. */
typedef struct {
    Lockstep *lockstep;
    Subject *second;
    Conditions conditions;
    pid_t pids[SIDES];
    LaunchResult *first_result;
} Meeting;

double lockstep_memory_limit(void)
{
    const double usual_bytes = 512 << 10, libc_bytes = 256 << 10;
    long level_2_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    return (level_2_bytes > 0 ? level_2_bytes : usual_bytes) + libc_bytes;
}

static bool check_habits(Lockstep *lockstep, Subject *subject, GError **error)
{
    g_auto(Habits) habits = {0};
    g_auto(LaunchResult) result = {0};
    Conditions watched = {.runner = habits_watch, .runner_data = &habits};
    if (!lockstep->plain->run(lockstep->plain, subject, &watched, &result, error))
        return false;
    if (habits.unfit)
        return fail(error, "--lockstep does not suit %s: it %s", subject->label, habits.unfit);
    if (habits.data_bytes > lockstep_memory_limit())
        return fail(error,
                    "--lockstep does not suit %s: it holds %s of data, and above %s the sides "
                    "would compete for cache",
                    subject->label, format_bytes(habits.data_bytes).text,
                    format_bytes(lockstep_memory_limit()).text);
    return true;
}

/* No list of system calls shows every wait: a read, a poll or a futex may or may not block. Noise
 * can look like waiting too, so one run without any is enough. */
static bool check_never_waits(Lockstep *lockstep, Subject *subject, GError **error)
{
    enum { TRIES = 5 };
    const double negligible_s = 0.001, negligible_fraction = 0.01;
    double least_s = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        g_auto(LaunchResult) result = {0};
        if (!lockstep->plain->run(lockstep->plain, subject, &(Conditions){0}, &result, error))
            return false;
        double cpu_s = result.observation.values[METRIC_CPU];
        least_s = fmin(least_s, observation_judged_value(&result.observation, METRIC_WALL) - cpu_s);
        if (least_s < negligible_s + negligible_fraction * cpu_s)
            return true;
    }
    return fail(error, "--lockstep does not suit %s: it sleeps or waits, for %s of each run",
                subject->label, format_seconds(least_s).text);
}

static bool check_fit(Lockstep *lockstep, Subject *subject, GError **error)
{
    if (g_hash_table_contains(lockstep->accepted, subject))
        return true;
    if (!check_habits(lockstep, subject, error) || !check_never_waits(lockstep, subject, error))
        return false;
    g_hash_table_add(lockstep->accepted, subject_ref(subject));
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

static bool start_held(Meeting *meeting, int side, const Launch *launch, GError **error)
{
    Launcher **launcher = &meeting->lockstep->launchers[side];
    if (!*launcher && !(*launcher = launcher_open(error)))
        return false;
    Launch held = *launch;
    held.held = true;
    return launcher_start(*launcher, &held, &meeting->pids[side], error);
}

static bool release_on_one_core(Meeting *meeting, GError **error)
{
    cpu_set_t core;
    CPU_ZERO(&core);
    CPU_SET(sched_getcpu(), &core);
    for (int side = 0; side < SIDES; side++)
        if (sched_setaffinity(meeting->pids[side], sizeof core, &core) != 0)
            return fail_errno(error, "cannot put the sides on one core");
    return launcher_release(meeting->lockstep->launchers[0], error) &&
           launcher_release(meeting->lockstep->launchers[1], error);
}

static bool finish(Launcher *launcher, LaunchResult *result, GError **error)
{
    if (!launcher_finish(launcher, result, error))
        return false;
    /* Neither side sleeps, so its CPU time is its time on the core. Ctrl-Z does not touch that. */
    result->observation.values[METRIC_WALL] = result->observation.values[METRIC_CPU];
    result->observation.stolen_s = result->unqueued_s = 0;
    result->suspended = false;
    return true;
}

static bool run_second(G_GNUC_UNUSED Launcher *launcher, G_GNUC_UNUSED Subject *subject,
                       const Launch *launch, LaunchResult *result, void *data, GError **error)
{
    Meeting *meeting = data;
    Launcher **launchers = meeting->lockstep->launchers;
    return start_held(meeting, 1, launch, error) && release_on_one_core(meeting, error) &&
           finish(launchers[0], meeting->first_result, error) &&
           finish(launchers[1], result, error);
}

static bool run_first(G_GNUC_UNUSED Launcher *launcher, G_GNUC_UNUSED Subject *subject,
                      const Launch *launch, LaunchResult *result, void *data, GError **error)
{
    Meeting *meeting = data;
    Lockstep *lockstep = meeting->lockstep;
    meeting->first_result = result;
    Conditions conditions = meeting->conditions;
    conditions.runner = run_second;
    return start_held(meeting, 0, launch, error) &&
           lockstep->plain->run(lockstep->plain, meeting->second, &conditions,
                                &lockstep->waiting_result, error);
}

static void close_launchers(Lockstep *lockstep)
{
    for (int side = 0; side < SIDES; side++)
        g_clear_pointer(&lockstep->launchers[side], launcher_close);
}

static bool run_pair(Lockstep *lockstep, Subject *first, const Conditions *conditions,
                     LaunchResult *result, GError **error)
{
    Meeting meeting = {lockstep, conditions->sides[conditions->sides[0] == first], *conditions};
    meeting.conditions.runner = run_first;
    meeting.conditions.runner_data = &meeting;
    launch_result_clear(&lockstep->waiting_result);
    if (check_hooks(first, meeting.second, error) && check_fit(lockstep, first, error) &&
        check_fit(lockstep, meeting.second, error) &&
        lockstep->plain->run(lockstep->plain, first, &meeting.conditions, result, error)) {
        lockstep->waiting = meeting.second;
        return true;
    }
    close_launchers(lockstep); /* one may still hold its command */
    return false;
}

static bool run(Sampler *self, Subject *subject, const Conditions *conditions, LaunchResult *result,
                GError **error)
{
    Lockstep *lockstep = (Lockstep *)self;
    if (g_steal_pointer(&lockstep->waiting) == subject) {
        *result = lockstep->waiting_result;
        lockstep->waiting_result = (LaunchResult){0};
        return true;
    }
    /* Runs that are profiled, or that time themselves, need the core to themselves. */
    if (conditions->runner || conditions->capture || conditions->side_count < SIDES)
        return lockstep->plain->run(lockstep->plain, subject, conditions, result, error);
    if (conditions->side_count > SIDES)
        return fail_usage(error, "--lockstep takes two sides");
    return run_pair(lockstep, subject, conditions, result, error);
}

static bool run_hook(Sampler *self, Subject *subject, const char *command, GError **error)
{
    Sampler *plain = ((Lockstep *)self)->plain;
    return plain->run_hook(plain, subject, command, error);
}

static char *const *code_files(Sampler *self, Subject *subject)
{
    Sampler *plain = ((Lockstep *)self)->plain;
    return plain->code_files(plain, subject);
}

static double now_s(Sampler *self)
{
    Sampler *plain = ((Lockstep *)self)->plain;
    return plain->now_s(plain);
}

static void lockstep_free(Sampler *self)
{
    Lockstep *lockstep = (Lockstep *)self;
    close_launchers(lockstep);
    sampler_free(lockstep->plain);
    g_hash_table_unref(lockstep->accepted);
    launch_result_clear(&lockstep->waiting_result);
    g_free(lockstep);
}

Sampler *sampler_new_lockstep(Sampler *plain)
{
    Lockstep *lockstep = g_new(Lockstep, 1);
    *lockstep = (Lockstep){
        .interface = {run, run_hook, code_files, now_s, lockstep_free},
        .plain = plain,
        .accepted = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)subject_unref, NULL),
    };
    return &lockstep->interface;
}
