#include "launcher/job.h"

#include "launcher/clock.h"
#include "launcher/code.h"
#include "launcher/counters.h"
#include "launcher/events.h"
#include "launcher/spawn.h"
#include "launcher/stolen.h"
#include "launcher/tree.h"
#include "launcher/wire.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_LOOK_NS = 200 * NS_PER_US, FIRST_TREE_LOOK_NS = 2 * NS_PER_MS };

/* With less CPU time than this, a program may come and go between two looks. */
enum { BRIEF_RUN_NS = 30 * NS_PER_MS };

typedef struct {
    Spawn spawn;
    RunReply reply;
    pid_t pid;
    int64_t start_ns, deadline_ns, next_look_ns, suspended_at_ns;
    bool abandoned;
} Job;

static void start_clock(Job *job)
{
    int64_t timeout_ns = job->spawn.request.timeout_ns;
    bool looks = job->spawn.request.flags & RUN_LIST_CODE;
    job->start_ns = clock_ns();
    job->deadline_ns = timeout_ns ? job->start_ns + timeout_ns : INT64_MAX;
    job->next_look_ns = looks ? job->start_ns + FIRST_LOOK_NS : INT64_MAX;
}

/* Each look comes a third later than the last, so a long run is hardly disturbed. */
static void look_for_code(Job *job, int64_t now_ns)
{
    int64_t elapsed_ns = now_ns - job->start_ns;
    code_look(job->pid, elapsed_ns >= FIRST_TREE_LOOK_NS, elapsed_ns);
    job->next_look_ns = clock_ns() + MIN(MAX(FIRST_LOOK_NS, elapsed_ns / 3), NS_PER_S);
}

static void report_code(Job *job)
{
    if (job->reply.user_ns + job->reply.system_ns < BRIEF_RUN_NS)
        code_add_named(job->spawn.argv, spawn_path(&job->spawn));
    code_report(job->reply.wall_ns);
}

static void obey_request(Job *job)
{
    FrameHeader header;
    free(wire_receive(&header));
    if (header.type == FRAME_RELEASE) {
        start_clock(job);
        job->abandoned = write(job->spawn.gate[1], "", 1) != 1;
    } else {
        job->abandoned = true;
    }
}

/* Time spent suspended does not count towards the timeout. */
static void note_suspension(Job *job, const Events *events)
{
    job->reply.suspended |= events->suspended || events->resumed;
    if (events->suspended && !job->suspended_at_ns)
        job->suspended_at_ns = events->woke_ns;
    if (events->resumed && job->suspended_at_ns) {
        if (job->deadline_ns != INT64_MAX)
            job->deadline_ns += events->woke_ns - job->suspended_at_ns;
        job->suspended_at_ns = 0;
    }
}

/* Leaves the command a zombie, whose scheduling can still be read. Reaps orphans on the way, or
 * a long command could fill the process table with them. */
static bool has_exited(Job *job)
{
    for (;;) {
        siginfo_t exited = {0};
        struct rusage usage;
        waitid(P_ALL, 0, &exited, WEXITED | WNOHANG | WNOWAIT);
        if (exited.si_pid == 0 || exited.si_pid == job->pid)
            return exited.si_pid;
        wait4(exited.si_pid, NULL, 0, &usage);
        tree_account(exited.si_pid, &usage, &job->reply);
    }
}

static void collect(Job *job, const Events *events)
{
    job->reply.wall_ns = events->woke_ns - job->start_ns;
    bool could_lose_time = job->reply.wall_ns > BRIEFEST_THEFT_NS;
    Scheduling main_thread = could_lose_time ? scheduling_of(job->pid) : (Scheduling){0};
    struct rusage usage;
    wait4(job->pid, &job->reply.wait_status, 0, &usage);
    tree_account(job->pid, &usage, &job->reply);
    if (could_lose_time)
        stolen_assess(&job->reply, main_thread, usage.ru_nivcsw, events->woke_late_ns);
}

static void supervise(Job *job)
{
    while (!job->abandoned) {
        int64_t wake_ns = MIN(job->deadline_ns, job->next_look_ns);
        Events events = events_wait(job->suspended_at_ns ? INT64_MAX : wake_ns);
        note_suspension(job, &events);
        if (events.child && has_exited(job)) {
            collect(job, &events);
            return;
        }
        if (events.request)
            obey_request(job);
        else if (!job->suspended_at_ns && events.woke_ns >= job->deadline_ns)
            job->reply.timed_out = job->abandoned = true;
        else if (events.woke_ns >= job->next_look_ns)
            look_for_code(job, events.woke_ns);
    }
    job->reply.wait_status = SIGKILL;
}

/* A hook's processes live on, even those that they start during a timed run. */
static void settle_leftovers(Job *job)
{
    bool is_hook = job->spawn.request.flags & RUN_KEEP_LEFTOVERS;
    if (!is_hook)
        tree_spare_marked();
    if (!is_hook || job->abandoned) {
        job->reply.leftovers = tree_end(&job->reply);
        return;
    }
    tree_spare();
    counters_disown();
}

static StartStep run(Job *job)
{
    uint32_t flags = job->spawn.request.flags;
    start_clock(job);
    job->pid = spawn_start(&job->spawn);
    if (job->pid < 0)
        return STEP_EXEC;
    if (flags & RUN_LIST_CODE)
        code_begin(job->spawn.program);
    if (flags & RUN_HELD) {
        job->deadline_ns = job->next_look_ns = INT64_MAX;
        wire_send(FRAME_HELD, &job->pid, sizeof job->pid);
    }
    supervise(job);
    if (tree_reap(&job->reply))
        settle_leftovers(job);
    if (flags & RUN_LIST_CODE)
        report_code(job);
    counters_take(job->reply.counters);
    errno = spawn_exec_errno();
    return errno ? STEP_EXEC : STEP_NONE;
}

void job_run(char *payload)
{
    Job job = {0};
    job.reply.failed_step = spawn_prepare(&job.spawn, payload);
    if (!job.reply.failed_step)
        job.reply.failed_step = run(&job);
    job.reply.failed_errno = errno;
    spawn_clear(&job.spawn);

    char answer[sizeof job.reply + ERROR_TAIL_SIZE];
    memcpy(answer, &job.reply, sizeof job.reply);
    streams_finish();
    size_t tail_size = stream_take_tail(job.spawn.errors, answer + sizeof job.reply);
    wire_send(FRAME_ENDED, answer, sizeof job.reply + tail_size);
}
