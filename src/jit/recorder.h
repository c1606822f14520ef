/* Switches a runtime's compile logs on, reads them, and leaves no file behind.
 * Logging costs time, so keep these runs apart from timed ones. */
#pragma once

#include "jit/runtime.h"
#include "model/subject.h"

typedef struct JitRecorder JitRecorder;

JitRecorder *jit_recorder_new(const Runtime *runtime, const Subject *subject, GError **error);
/* Also removes the logs of runs that were never collected. */
void jit_recorder_free(JitRecorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JitRecorder, jit_recorder_free)

/* The Subject to run in place of the original: the same, with logging in its environment. */
Subject *jit_recorder_subject(const JitRecorder *recorder);

/* After a run: what all its processes compiled, with methods and tiers named. Removes the files.
 * The log is empty if the runtime wrote none. */
JitLog *jit_recorder_collect(JitRecorder *recorder);

void subject_set_variable(Subject *subject, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Adds `words` to the options that the Subject, or else our environment, has in `variable`. */
void subject_extend_variable(Subject *subject, const char *variable, const char *words);
