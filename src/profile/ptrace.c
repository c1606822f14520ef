/* The sampler that needs no privilege: it stops each running thread for a moment, as a debugger
 * would. Sleeping threads are left alone, and the hits share the CPU time that their thread really
 * used, so a late look costs precision but loses no time. */
#include "profile/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HITS_PER_STACK = 3, MAPS_FRESH_NS = 50000000, SMALLEST_PAGE = 4096 };

static const double shortest_period_s = 250e-6;

typedef struct {
    pid_t tid, pid;
    guint64 cpu_ns;       /* that its hits stand for so far */
    guint64 maps_ns;      /* when it last read its process's mappings */
    guint hits, last_hit; /* the count, and the index of the latest */
    float unstacked_s;    /* CPU time since its last stack */
    bool asked;           /* to stop, and has not yet */
    bool exiting;
} Thread;

typedef struct {
    Target *target;
    GHashTable *threads; /* by ID */
    GHashTable *spaces;
    GRand *jitter;
    guint asked;  /* threads that have been, and have not stopped yet */
    bool started; /* the held process has become the command */
    guint8 stack[UNWIND_STACK_BYTES];
} Tracer;

/* The start of /proc/TID/NAME, or "". */
static const char *read_proc(pid_t tid, const char *name, char *text, size_t room)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", tid, tid, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? 0 : read(fd, text, room - 1);
    if (fd >= 0)
        close(fd);
    text[MAX(size, 0)] = '\0';
    return text;
}

static bool is_running(pid_t tid)
{
    char text[128];
    const char *name_end = strrchr(read_proc(tid, "stat", text, sizeof text), ')');
    return name_end && g_str_has_prefix(name_end, ") R");
}

/* Exact while the thread is stopped; 0 on a kernel without scheduler statistics. */
static guint64 cpu_ns_of(pid_t tid)
{
    char text[128];
    return g_ascii_strtoull(read_proc(tid, "schedstat", text, sizeof text), NULL, 10);
}

static pid_t process_of(pid_t tid)
{
    char text[512];
    const char *line = strstr(read_proc(tid, "status", text, sizeof text), "\nTgid:");
    return line ? (pid_t)g_ascii_strtoll(line + strlen("\nTgid:"), NULL, 10) : tid;
}

/* Every new thread starts with a stop, which is how we learn of it. */
static Thread *thread_for(Tracer *tracer, pid_t tid)
{
    Thread *thread = g_hash_table_lookup(tracer->threads, GINT_TO_POINTER(tid));
    if (!thread) {
        thread = g_new(Thread, 1);
        *thread = (Thread){tid, process_of(tid), cpu_ns_of(tid)};
        g_hash_table_insert(tracer->threads, GINT_TO_POINTER(tid), thread);
    }
    return thread;
}

static void forget_thread(Tracer *tracer, pid_t tid)
{
    const Thread *thread = g_hash_table_lookup(tracer->threads, GINT_TO_POINTER(tid));
    tracer->asked -= thread && thread->asked;
    g_hash_table_remove(tracer->threads, GINT_TO_POINTER(tid));
}

/* Page by page, because a read stops short only between pieces. */
static size_t copy_stack(Tracer *tracer, pid_t tid, guint64 address)
{
    struct iovec pieces[UNWIND_STACK_BYTES / SMALLEST_PAGE];
    struct iovec copy = {tracer->stack, sizeof tracer->stack};
    for (size_t i = 0; i < G_N_ELEMENTS(pieces); i++) {
        pieces[i] = (struct iovec){(void *)address, SMALLEST_PAGE - address % SMALLEST_PAGE};
        address += pieces[i].iov_len;
    }
    ssize_t size = process_vm_readv(tid, &copy, 1, pieces, G_N_ELEMENTS(pieces), 0);
    return (size_t)MAX(size, 0);
}

static float take_cpu_seconds(const Tracer *tracer, Thread *thread)
{
    guint64 cpu_ns = cpu_ns_of(thread->tid), before_ns = thread->cpu_ns;
    thread->cpu_ns = cpu_ns;
    return (float)(cpu_ns ? (double)(cpu_ns - before_ns) / 1e9 : tracer->target->period_s);
}

/* The time between two hits is shared by both, or late looks would favour what runs later. */
static bool credit_last_hit(const Tracer *tracer, const Thread *thread, float seconds)
{
    if (thread->hits > 0)
        g_array_index(tracer->target->recording->hits, Hit, thread->last_hit).seconds += seconds;
    return thread->hits > 0;
}

static void sample(Tracer *tracer, Thread *thread)
{
    Hit hit = {.time_ns = monotonic_ns(), .pid = (guint32)thread->pid, .tid = (guint32)thread->tid};
    Registers registers;
    if (!cpu_read_stopped(thread->tid, &registers, &hit.in_kernel))
        return;
    Space *space = spaces_get(tracer->spaces, tracer->target, hit.pid);
    if (!space_contains(space, registers.ip) || hit.time_ns > thread->maps_ns + MAPS_FRESH_NS) {
        space_read(space, thread->tid);
        thread->maps_ns = hit.time_ns;
    }
    float seconds = take_cpu_seconds(tracer, thread);
    thread->unstacked_s += seconds;
    /* A stop that had to wait for a long system call to end has timed that call. */
    float earlier = (hit.in_kernel ? MIN(seconds, (float)tracer->target->period_s) : seconds) / 2;
    hit.seconds = credit_last_hit(tracer, thread, earlier) ? seconds - earlier : seconds;
    thread->last_hit = tracer->target->recording->hits->len;
    target_add_hit(tracer->target, space, hit, &registers);

    if (++thread->hits % HITS_PER_STACK != 0)
        return;
    hit.seconds = thread->unstacked_s;
    thread->unstacked_s = 0;
    size_t size = copy_stack(tracer, thread->tid, registers.values[REGISTER_SP]);
    target_add_stack(tracer->target, space, hit, &registers, tracer->stack, size);
}

static void note_exec(Tracer *tracer, Thread *thread)
{
    /* A thread that calls exec takes over the ID of its process. */
    unsigned long former = 0;
    if (ptrace(PTRACE_GETEVENTMSG, thread->tid, NULL, &former) == 0 && (pid_t)former != thread->tid)
        forget_thread(tracer, (pid_t)former);
    g_hash_table_remove(tracer->spaces, GINT_TO_POINTER(thread->pid));
    thread->cpu_ns = cpu_ns_of(thread->tid);
    thread->hits = 0;
    thread->exiting = false;
    tracer->started = true;
    tracer->target->recording->programs++;
}

static void note_exit(const Tracer *tracer, Thread *thread)
{
    credit_last_hit(tracer, thread, take_cpu_seconds(tracer, thread));
    thread->exiting = true;
}

static void handle_stop(Tracer *tracer, pid_t tid, int status)
{
    Thread *thread = thread_for(tracer, tid);
    int event = status >> 16, signal = WSTOPSIG(status);
    bool asked = thread->asked; /* any stop answers the request */
    thread->asked = false;
    tracer->asked -= asked;

    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, tid, NULL, NULL); /* job control: it stays stopped until SIGCONT */
        return;
    }
    if (event == PTRACE_EVENT_EXEC)
        note_exec(tracer, thread);
    else if (event == PTRACE_EVENT_EXIT)
        note_exit(tracer, thread);
    else if (asked)
        sample(tracer, thread);
    /* Even an ignored signal wakes a traced thread. */
    if (event == PTRACE_EVENT_STOP || event == 0)
        cpu_hide_stop(tid);
    ptrace(PTRACE_CONT, tid, NULL, (long)(event == 0 ? signal : 0));
}

static void ask_running_threads(Tracer *tracer)
{
    GHashTableIter each;
    Thread *thread;
    g_hash_table_iter_init(&each, tracer->threads);
    while (g_hash_table_iter_next(&each, NULL, (gpointer *)&thread)) {
        if (!thread->asked && !thread->exiting && is_running(thread->tid) &&
            ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL) == 0) {
            thread->asked = true;
            tracer->asked++;
        }
    }
}

/* At random, so that it cannot keep step with a loop of the program. */
static guint64 next_look_ns(Tracer *tracer)
{
    double wait_s = tracer->target->period_s * g_rand_double_range(tracer->jitter, 0.5, 1.5);
    return monotonic_ns() + (guint64)(wait_s * 1e9);
}

static void sleep_until(guint64 time_ns)
{
    /* A thread that forks or gets a signal waits for us, so we never stay away for long. */
    const guint64 longest_ns = 500000;
    guint64 now_ns = monotonic_ns();
    if (time_ns > now_ns)
        g_usleep(MIN(time_ns - now_ns, longest_ns) / 1000);
}

static void ptrace_follow(void *state)
{
    Tracer *tracer = state;
    prctl(PR_SET_TIMERSLACK, 1);
    for (guint64 look_ns = 0;;) {
        /* __WNOTHREAD keeps us from reaping the children of the other threads. */
        int status, options = __WALL | __WNOTHREAD;
        pid_t tid = waitpid(-1, &status, tracer->asked > 0 ? options : options | WNOHANG);
        if (tid < 0 && errno != EINTR)
            return;
        if (tid > 0 && WIFSTOPPED(status)) {
            handle_stop(tracer, tid, status);
        } else if (tid > 0) {
            forget_thread(tracer, tid);
        } else if (g_atomic_int_get(&tracer->target->ended)) {
            return; /* whatever is left is let go when this thread ends */
        } else {
            sleep_until(look_ns);
        }
        if (monotonic_ns() + 1000 > look_ns) {
            if (tracer->started)
                ask_running_threads(tracer);
            look_ns = next_look_ns(tracer);
        }
    }
}

static void *ptrace_attach(Target *target, GError **error)
{
    const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
    if (ptrace(PTRACE_SEIZE, target->pid, NULL, options) != 0) {
        error_set_errno(error, "ptrace is not available");
        return NULL;
    }
    Tracer *tracer = g_new0(Tracer, 1);
    tracer->target = target;
    target->period_s = MAX(target->period_s, shortest_period_s);
    tracer->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    tracer->spaces = spaces_new();
    tracer->jitter = g_rand_new_with_seed((guint32)target->pid);
    return tracer;
}

static void ptrace_free(void *state)
{
    Tracer *tracer = state;
    g_hash_table_unref(tracer->threads);
    g_hash_table_unref(tracer->spaces);
    g_rand_free(tracer->jitter);
    g_free(tracer);
}

const Probe probe_ptrace = {ptrace_attach, ptrace_follow, ptrace_free};
