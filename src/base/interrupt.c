#include "base/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

enum { MAX_FOLLOWERS = 256 };

static volatile sig_atomic_t requested;
static int wake_fd = -1;
static gint64 first_request_us;
static _Atomic pid_t followers[MAX_FOLLOWERS];
static _Atomic gint64 suspended_us;

static void request_stop(int number)
{
    int saved_errno = errno;
    /* A later request ends us at once. `timeout` and shells send two together, which are one. */
    gint64 now_us = g_get_monotonic_time();
    if (!requested) {
        first_request_us = now_us;
    } else if (now_us - first_request_us > G_USEC_PER_SEC) {
        signal(number, SIG_DFL);
        raise(number);
    }
    requested = true;
    eventfd_write(wake_fd, 1);
    errno = saved_errno;
}

static void signal_followers(int number)
{
    for (int i = 0; i < MAX_FOLLOWERS; i++) {
        pid_t pid = followers[i];
        if (pid)
            kill(pid, number);
    }
}

static void suspend(int number)
{
    int saved_errno = errno;
    gint64 start_us = g_get_monotonic_time();
    signal_followers(number);
    raise(SIGSTOP);
    suspended_us += g_get_monotonic_time() - start_us;
    signal_followers(SIGCONT);
    errno = saved_errno;
}

static void replace_follower(pid_t from, pid_t to)
{
    for (int i = 0; i < MAX_FOLLOWERS; i++) {
        pid_t expected = from;
        if (atomic_compare_exchange_strong(&followers[i], &expected, to))
            return;
    }
}

void suspend_forward_to(pid_t pid)
{
    replace_follower(0, pid);
}

void suspend_stop_forwarding(pid_t pid)
{
    replace_follower(pid, 0);
}

double awake_seconds(void)
{
    return (g_get_monotonic_time() - suspended_us) / (double)G_USEC_PER_SEC;
}

void interrupt_install(void)
{
    wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    struct sigaction inherited;
    sigaction(SIGHUP, NULL, &inherited);
    if (inherited.sa_handler != SIG_IGN) /* nohup */
        sigaction(SIGHUP, &action, NULL);

    action.sa_handler = suspend;
    sigaction(SIGTSTP, &action, NULL);
    /* A closed pipe or a file size limit is an error to report, with exports still to write. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

bool interrupt_requested(void)
{
    return requested;
}

bool interrupt_check(GError **error)
{
    if (!requested)
        return true;
    g_set_error_literal(error, WS_ERROR, WS_ERROR_INTERRUPTED, "interrupted");
    return false;
}

int interrupt_fd(void)
{
    return wake_fd;
}
