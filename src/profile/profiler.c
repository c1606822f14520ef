#include "profile/profiler.h"

#include "profile/probe.h"
#include <math.h>

/* The sampler's thread. */
typedef struct {
    Target target;
    ProfilerKind kind;
    GAsyncQueue *attached; /* gets one item, once `kind` or `error` is final */
    GError *error;
} Follower;

const char *profiler_kind_name(ProfilerKind kind)
{
    static const char *const names[] = {"auto", "perf", "ptrace"};
    return names[kind];
}

static const Probe *probe_for(ProfilerKind kind)
{
    return kind == PROFILER_PTRACE ? &probe_ptrace : &probe_perf;
}

static void *attach(Follower *follower)
{
    if (follower->kind != PROFILER_AUTO)
        return probe_for(follower->kind)->attach(&follower->target, &follower->error);
    g_autoptr(GError) refusal = NULL;
    void *state = probe_perf.attach(&follower->target, &refusal);
    follower->kind = state ? PROFILER_PERF : PROFILER_PTRACE;
    if (!state)
        state = probe_ptrace.attach(&follower->target, &follower->error);
    if (!state)
        g_prefix_error(&follower->error, "%s, and ", refusal->message);
    return state;
}

static void *follow(void *data)
{
    Follower *follower = data;
    void *state = attach(follower);
    g_async_queue_push(follower->attached, follower);
    if (state) {
        probe_for(follower->kind)->follow(state);
        probe_for(follower->kind)->free(state);
    }
    return NULL;
}

/* The held command runs even if no sampler could attach, since that is how it ends. */
static bool run_followed(Follower *follower, Launcher *launcher, LaunchResult *result,
                         GError **error)
{
    GThread *thread = g_thread_try_new("profiler", follow, follower, &follower->error);
    if (thread)
        g_async_queue_pop(follower->attached);
    bool ran = launcher_release(launcher, error) && launcher_finish(launcher, result, error);
    g_atomic_int_set(&follower->target.ended, true);
    if (thread)
        g_thread_join(thread);
    if (ran && follower->error) {
        g_propagate_error(error, g_steal_pointer(&follower->error));
        return false;
    }
    g_clear_error(&follower->error);
    return ran;
}

/* Linux drops a process's perf events when it starts a program that gains privileges or that its
 * user may not read (begin_new_exec in fs/exec.c). What is left would blame the wrong code. */
static bool check_watched(const Target *target, const LaunchResult *result, GError **error)
{
    const double start_s = 0.01; /* covers what the held process used before it was watched */
    if (result->observation.values[METRIC_USER] > 2 * target->watched_s + start_s)
        return fail(error, "the kernel hid most of the run from the sampler, as it does for "
                           "programs that are set-user-ID or not readable");
    return true;
}

Recording *profiler_run(Profiler *profiler, Launcher *launcher, const Launch *launch,
                        LaunchResult *result, GError **error)
{
    Launch held = *launch;
    held.held = true;
    pid_t pid;
    if (!launcher_start(launcher, &held, &pid, error))
        return NULL;

    g_autoptr(Recording) recording = recording_new();
    g_autoptr(GAsyncQueue) attached = g_async_queue_new();
    Follower follower = {
        {pid, profiler->period_s, profiler->images, recording, NAN}, profiler->kind, attached};
    if (!run_followed(&follower, launcher, result, error) ||
        !check_watched(&follower.target, result, error))
        return NULL;
    profiler->kind = follower.kind;
    profiler->period_s = follower.target.period_s;
    return g_steal_pointer(&recording);
}
