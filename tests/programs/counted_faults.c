/* Prints, as a JSON list, what the launcher's counters give for each of 40 runs of `true`, beside
 * a server that faults all the time. Software events take the place of the hardware's. */
#include <linux/perf_event.h>
#define PERF_TYPE_HARDWARE PERF_TYPE_SOFTWARE
#define PERF_COUNT_HW_INSTRUCTIONS PERF_COUNT_SW_PAGE_FAULTS
#include "launcher/counters.c" /* NOLINT(bugprone-suspicious-include) */

#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

enum { RUNS = 40, STATUS_SKIPPED = 77 };

static pid_t start(char *const *argv)
{
    pid_t pid;
    if (posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ) != 0)
        _exit(1);
    return pid;
}

int main(void)
{
    counters_open();
    if (fds[0] < 0)
        return STATUS_SKIPPED;
    pid_t server = start((char *[]){"sh", "-c", "while :; do (:); done", NULL});
    counters_disown();
    for (int run = 0; run < RUNS; run++) {
        int64_t counts[COUNTER_COUNT];
        usleep(run == 0 ? 100000 : 0);
        waitpid(start((char *[]){"true", NULL}), NULL, 0);
        counters_take(counts);
        printf("%c%ld", run ? ',' : '[', (long)counts[0]);
    }
    puts("]");
    return kill(server, SIGKILL);
}
