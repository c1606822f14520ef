/* Ctrl-C, SIGTERM and SIGHUP ask us to stop; long loops check, and report what they have. */
#pragma once

#include "base/error.h"

void interrupt_install(void);
bool interrupt_requested(void);

/* False, with WS_ERROR_INTERRUPTED, once a stop was asked for. */
bool interrupt_check(GError **error);

/* Becomes readable once a stop was asked for; -1 before interrupt_install(). */
int interrupt_fd(void);
