/* Ctrl-C, SIGTERM and SIGHUP ask us to stop; long loops check, and report what they have. */
#pragma once

#include "base/error.h"
#include <sys/types.h>

void interrupt_install(void);
bool interrupt_requested(void);

/* False, with WS_ERROR_INTERRUPTED, once a stop was asked for. */
bool interrupt_check(GError **error);

/* Becomes readable once a stop was asked for; -1 before interrupt_install(). */
int interrupt_fd(void);

/* Passes Ctrl-Z, and the SIGCONT after it, on to a process outside our process group. */
void suspend_forward_to(pid_t pid);
void suspend_stop_forwarding(pid_t pid);

/* Seconds on a monotonic clock that stands still while we are suspended. */
double awake_seconds(void);
