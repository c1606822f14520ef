/* One run, apart from the timed ones, with the runtime's compile log on and the profiler on it.
 * Its iterations, compile events and samples are all on the monotonic clock. */
#pragma once

#include "import/iterations.h"
#include "jit/runtime.h"
#include "measure/lab.h"

typedef struct {
    const Runtime *runtime;
    JitLog *log;
    GPtrArray *laps; /* every Iteration has its `end_ns`; none if it timed out */
    GArray *hits;    /* of Hit, in time order; empty unless it was sampled */
    bool timed_out;
} LoggedRun;

/* A timeout is no error: the log up to then is kept. */
LoggedRun *logged_run_new(const Lab *lab, const Runtime *runtime, Subject *subject,
                          const IterationFormat *format, bool sampled, GError **error);
void logged_run_free(LoggedRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoggedRun, logged_run_free)

/* The first with that label, or NULL. */
const Lap *logged_run_lap(const LoggedRun *run, const char *label);
