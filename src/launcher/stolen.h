/* Wall time that provably went to other programs or to the hypervisor. */
#pragma once

#include "launcher/protocol.h"
#include <sys/types.h>

/* A run this short cannot have lost enough to repay reading /proc about it. */
enum { BRIEFEST_THEFT_NS = 500000 };

/* From /proc/PID/schedstat, for the main thread alone. All are 0 where it is missing. */
typedef struct {
    int64_t running_ns;
    int64_t queued_ns; /* ready to run, but waiting for a CPU */
    int64_t turns;     /* how often it was given a CPU */
} Scheduling;

Scheduling scheduling_of(pid_t pid);
Scheduling scheduling_of_launcher(void);

/* Sets run->stolen_ns and run->unqueued_ns. Neither is known if the command had busy threads or
 * children, as it may then have been waiting for itself. `noticed_late_ns` is how long the
 * launcher waited for a CPU once the command had ended. */
void stolen_assess(RunReply *run, Scheduling main_thread, long preemptions,
                   int64_t noticed_late_ns);
