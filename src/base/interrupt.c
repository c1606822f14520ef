#include "base/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>

static volatile sig_atomic_t requested;
static int wake_fd = -1;
static gint64 first_request_us;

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
