#include "launcher/counters.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    uint64_t count, enabled_ns, running_ns;
} Reading;

static int fds[COUNTER_COUNT], anchor_fd;
static Reading previous[COUNTER_COUNT];

/* The counter is ours, and disabled. Each child inherits it, starts counting when it execs, and
 * adds its count to ours. */
static int open_counter(uint64_t event, bool inherited)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof attributes,
        .config = event,
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = inherited,
        .enable_on_exec = inherited,
    };
    int fd = syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd >= 0)
        return fd;
    attributes.exclude_kernel = attributes.exclude_hv = 1; /* for perf_event_paranoid 2 */
    return syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

void counters_open(void)
{
    static const uint64_t events[COUNTER_COUNT] = {
        PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_HW_CACHE_MISSES,
        PERF_COUNT_HW_BRANCH_MISSES};
    for (int i = 0; i < COUNTER_COUNT; i++) {
        fds[i] = open_counter(events[i], true);
        previous[i] = (Reading){0};
    }
    /* Where a child inherits every counter, the kernel may swap its set with ours on a context
     * switch, and its exec then uses up our enable_on_exec. One that stays behind prevents that
     * (context_equiv() in kernel/events/core.c). */
    anchor_fd = open_counter(events[0], false);
}

void counters_disown(void)
{
    for (int i = 0; i < COUNTER_COUNT; i++)
        close(fds[i]);
    close(anchor_fd);
    counters_open();
}

/* A counter that had to share the hardware is scaled up, as perf stat does. */
static int64_t count_between(Reading before, Reading after)
{
    double running_ns = after.running_ns - before.running_ns;
    if (running_ns == 0)
        return -1;
    return (after.count - before.count) * ((after.enabled_ns - before.enabled_ns) / running_ns);
}

void counters_take(int64_t counts[COUNTER_COUNT])
{
    for (int i = 0; i < COUNTER_COUNT; i++) {
        Reading now;
        counts[i] = -1;
        if (fds[i] >= 0 && read(fds[i], &now, sizeof now) == sizeof now) {
            counts[i] = count_between(previous[i], now);
            previous[i] = now;
        }
    }
}
