/* Both samplers, on this very program in its role as a workload. */
#include "profile/profiler.h"
#include "profile/tally.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define OWN_FUNCTION __attribute__((noinline))
#else
#define OWN_FUNCTION __attribute__((noipa))
#endif

static volatile unsigned long sink;
static const double burn_s = 0.06;
static volatile sig_atomic_t burnt;

static void end_burning(int number)
{
    burnt = number;
}

/* By a timer: reading the CPU clock invites the scheduler in, so on a busy machine a tracer would
 * mostly find the thread there. */
static void limit_burning(void)
{
    timer_t timer;
    struct itimerspec limit = {.it_value.tv_nsec = (long)(burn_s * 1e9)};
    signal(SIGALRM, end_burning);
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, NULL, &timer) ||
        timer_settime(timer, 0, &limit, NULL))
        _exit(1);
}

OWN_FUNCTION static void burn(void)
{
    while (!burnt)
        sink++;
}

OWN_FUNCTION static void handler(int number)
{
    burn();
    sink += number;
}

OWN_FUNCTION static int comparator(const void *a, const void *b)
{
    raise(SIGUSR1);
    return a < b;
}

/* The stack passes through libc twice, and through a signal frame. */
OWN_FUNCTION static void *sorter(void *result)
{
    int values[2] = {0};
    limit_burning();
    qsort(values, 2, sizeof *values, comparator);
    return result;
}

static int run_in_a_thread_of_a_child(void)
{
    pthread_t thread;
    signal(SIGUSR1, handler);
    if (fork() == 0)
        _exit(pthread_create(&thread, NULL, sorter, NULL) || pthread_join(thread, NULL));
    int status = 1;
    wait(&status);
    return status != 0;
}

/* Each child's SIGCHLD is ignored, yet would break off the wait of a traced process. */
static int wait_for_events(void)
{
    int poller = epoll_create1(0);
    struct epoll_event event;
    for (int i = 0; i < 10; i++) {
        if (fork() == 0)
            _exit(0);
        if (epoll_wait(poller, &event, 1, 10) < 0)
            return errno;
    }
    return 0;
}

typedef struct {
    Profiler profiler;
    LaunchResult result;
    Recording *recording;
} Run;

static void run_clear(Run *run)
{
    g_clear_pointer(&run->recording, recording_free);
    launch_result_clear(&run->result);
    images_free(run->profiler.images);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* Without a Recording only where the kernel closes perf events, and then the test is skipped. */
static Run profile_role(gconstpointer kind, char *role, double timeout_s)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Launcher) launcher = launcher_open(&error);
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    Launch launch = {(char *[]){self, role, NULL}, .timeout_s = timeout_s};
    Run run = {{GPOINTER_TO_INT(kind), 200e-6, images_new()}};
    run.recording = profiler_run(&run.profiler, launcher, &launch, &run.result, &error);
    if (error && g_str_has_prefix(error->message, "perf_event_open is not available"))
        g_test_skip(error->message);
    else
        g_assert_no_error(error);
    return run;
}

/* The time of the stacks that hold the names, outermost first, with any frames between them. */
static double seconds_through(const Call *call, const char *const *names)
{
    if (call->site && g_str_equal(call->site->name, *names) && !*++names)
        return call->seconds;
    double seconds = 0;
    for (guint i = 0; i < call->callees->len; i++)
        seconds += seconds_through(call->callees->pdata[i], names);
    return seconds;
}

static void test_whole_stacks_across_the_tree(gconstpointer kind)
{
    g_auto(Run) run = profile_role(kind, "tree", 0);
    if (!run.recording)
        return;
    g_assert_cmpint(run.result.observation.exit_code, ==, 0);
    g_autoptr(Tally) tally = tally_new();
    tally_add(tally, run.recording, NULL);

    const Site *hottest = tally->sites->pdata[0];
    for (guint i = 0; i < tally->sites->len; i++)
        if (((const Site *)tally->sites->pdata[i])->user_s > hottest->user_s)
            hottest = tally->sites->pdata[i];
    g_assert_cmpstr(hottest->name, ==, "burn");
    g_assert_cmpfloat(hottest->user_s, >, 0.7 * burn_s);
    g_assert_cmpfloat(hottest->user_s, <, 3 * burn_s);

    const char *const path[] = {"sorter", "comparator", "handler", "burn", NULL};
    g_assert_cmpfloat(seconds_through(tally->whole, path), >, 0);
    g_assert_cmpfloat(seconds_through(tally->cut, path + 3), ==, 0);
}

static void test_waiting_is_undisturbed(gconstpointer kind)
{
#ifdef __aarch64__
    if (GPOINTER_TO_INT(kind) == PROFILER_PTRACE) {
        g_test_skip("AArch64 cannot restart epoll_wait");
        return;
    }
#endif
    g_auto(Run) run = profile_role(kind, "events", 0);
    if (run.recording)
        g_assert_cmpint(run.result.observation.exit_code, ==, 0);
}

static void test_timeout_ends_the_run(gconstpointer kind)
{
    g_auto(Run) run = profile_role(kind, "forever", 0.05);
    if (run.recording)
        g_assert_true(run.result.timed_out);
}

int main(int argc, char **argv)
{
    /* _exit, because LeakSanitizer cannot run under a tracer. */
    if (argc == 2 && g_str_equal(argv[1], "tree"))
        _exit(run_in_a_thread_of_a_child());
    if (argc == 2 && g_str_equal(argv[1], "events"))
        _exit(wait_for_events());
    if (argc == 2 && g_str_equal(argv[1], "forever") && fork() >= 0)
        burn();

    g_test_init(&argc, &argv, NULL);
    const struct {
        const char *name;
        GTestDataFunc run;
    } tests[] = {{"stacks", test_whole_stacks_across_the_tree},
                 {"waiting", test_waiting_is_undisturbed},
                 {"timeout", test_timeout_ends_the_run}};
    for (ProfilerKind kind = PROFILER_PERF; kind <= PROFILER_PTRACE; kind++) {
        for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
            g_autofree char *path =
                g_strdup_printf("/%s/%s", profiler_kind_name(kind), tests[i].name);
            g_test_add_data_func(path, GINT_TO_POINTER(kind), tests[i].run);
        }
    }
    return g_test_run();
}
