/* A sampling profiler over a command's whole process tree. */
#pragma once

#include "profile/recording.h"
#include "run/launcher.h"

typedef enum {
    PROFILER_AUTO,   /* perf where the kernel allows it, and otherwise ptrace */
    PROFILER_PERF,   /* perf_event_open */
    PROFILER_PTRACE, /* stops our own descendants, which needs no privilege */
} ProfilerKind;

typedef struct {
    ProfilerKind kind; /* the first run replaces PROFILER_AUTO with what worked */
    double period_s;   /* of CPU time between hits; raised to what the sampler can sustain */
    Images *images;    /* borrowed; Recordings point into it */
} Profiler;

const char *profiler_kind_name(ProfilerKind kind);

/* As launcher_run(), but also returns the run's Recording, or NULL on failure.
 * Sampling slows the command, so its times are not fit for a verdict. */
Recording *profiler_run(Profiler *profiler, Launcher *launcher, const Launch *launch,
                        LaunchResult *result, GError **error);
