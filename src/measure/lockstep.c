#include "measure/lockstep.h"

#include "measure/fitness.h"
#include <sched.h>

enum { SIDES = 2 };

typedef struct {
    Sampler interface;
    Sampler *plain;
    Launcher *launchers[SIDES];
    Fitness *fitness;
    Subject *waiting; /* ran with its partner, and has not been asked for yet */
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
    if (fitness_check_pair(lockstep->fitness, first, meeting.second, error) &&
        lockstep->plain->run(lockstep->plain, first, &meeting.conditions, result, error) &&
        fitness_check_run(lockstep->fitness, first, result, error) &&
        fitness_check_run(lockstep->fitness, meeting.second, &lockstep->waiting_result, error)) {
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
    fitness_free(lockstep->fitness);
    launch_result_clear(&lockstep->waiting_result);
    g_free(lockstep);
}

Sampler *sampler_new_lockstep(Sampler *plain)
{
    Lockstep *lockstep = g_new(Lockstep, 1);
    *lockstep = (Lockstep){
        .interface = {run, run_hook, code_files, now_s, lockstep_free},
        .plain = plain,
        .fitness = fitness_new(plain),
    };
    return &lockstep->interface;
}
