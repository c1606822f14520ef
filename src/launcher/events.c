#include "launcher/events.h"

#include "launcher/clock.h"
#include "launcher/stolen.h"
#include "launcher/streams.h"
#include "launcher/tree.h"
#include "launcher/wire.h"
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <unistd.h>

static int signal_fd;

/* Signals are blocked and never ignored, because commands would inherit that. */
bool events_open(void)
{
    sigset_t signals;
    sigfillset(&signals);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    return signal_fd >= 0;
}

static void obey(int number, Events *events)
{
    if (number == SIGCHLD) {
        events->child = true;
    } else if (number == SIGTSTP) {
        events->suspended = true;
        tree_signal(SIGSTOP);
    } else if (number == SIGCONT) {
        events->resumed = true;
        tree_signal(SIGCONT);
    } else if (number == SIGTERM || number == SIGINT || number == SIGHUP) {
        exit(1);
    }
}

Events events_wait(int64_t deadline_ns)
{
    struct pollfd watches[2 + STREAM_COUNT] = {{wire_fd(), POLLIN, 0}, {signal_fd, POLLIN, 0}};
    streams_watch(watches + 2);
    int64_t wait_ns = MAX(0, deadline_ns - clock_ns());
    struct timespec timeout = {wait_ns / NS_PER_S, wait_ns % NS_PER_S};
    int64_t queued_ns = scheduling_of_launcher().queued_ns;
    ppoll(watches, 2 + STREAM_COUNT, deadline_ns == INT64_MAX ? NULL : &timeout, NULL);

    Events events = {.woke_ns = clock_ns(), .request = watches[0].revents};
    struct signalfd_siginfo received;
    if (watches[1].revents && read(signal_fd, &received, sizeof received) == sizeof received) {
        events.woke_late_ns = scheduling_of_launcher().queued_ns - queued_ns;
        obey(received.ssi_signo, &events);
    }
    streams_read(watches + 2);
    return events;
}
