#include "launcher/stolen.h"

#include "launcher/clock.h"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    /* Starting and ending a process take time that is not charged to it. */
    UNCHARGED_NS = 300 * NS_PER_US,
    /* The main thread is taken to be alone if the others used less than 1/32 of the time. */
    ALONE_FRACTION = 32,
};

static Scheduling read_scheduling(int fd)
{
    char text[96], *rest;
    ssize_t size = pread(fd, text, sizeof text - 1, 0);
    text[MAX(size, 0)] = '\0';
    int64_t running_ns = strtoll(text, &rest, 10);
    int64_t queued_ns = strtoll(rest, &rest, 10);
    return (Scheduling){running_ns, queued_ns, strtoll(rest, NULL, 10)};
}

static int open_scheduling(pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/schedstat", pid);
    return open(path, O_RDONLY | O_CLOEXEC);
}

Scheduling scheduling_of(pid_t pid)
{
    int fd = open_scheduling(pid);
    Scheduling scheduling = read_scheduling(fd);
    close(fd);
    return scheduling;
}

Scheduling scheduling_of_launcher(void)
{
    static int fd = -1;
    if (fd < 0)
        fd = open_scheduling(getpid());
    return read_scheduling(fd);
}

void stolen_assess(RunReply *run, Scheduling main_thread, long preemptions, int64_t noticed_late_ns)
{
    int64_t cpu_ns = run->user_ns + run->system_ns;
    int64_t others_ns = MAX(0, cpu_ns - main_thread.running_ns);
    run->stolen_ns = run->unqueued_ns = -1;
    if (main_thread.running_ns == 0 || others_ns > cpu_ns / ALONE_FRACTION + UNCHARGED_NS)
        return;
    int64_t off_cpu_ns = MAX(0, run->wall_ns - cpu_ns - UNCHARGED_NS);
    run->stolen_ns = MAX(0, MIN(off_cpu_ns, main_thread.queued_ns + noticed_late_ns - others_ns));
    /* Each turn but the first follows a preemption or a sleep. What never slept was ready to run
     * all along, so even the hypervisor's share, which no queue records, is known. */
    if (others_ns < UNCHARGED_NS && run->switches <= main_thread.turns &&
        main_thread.turns <= preemptions + 1) {
        run->unqueued_ns = off_cpu_ns - run->stolen_ns;
        run->stolen_ns = off_cpu_ns;
    }
}
