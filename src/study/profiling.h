/* Profiled runs of two sides, in pairs as fair as the timed ones. */
#pragma once

#include "jit/recorder.h"
#include "measure/pairs.h"
#include "profile/match.h"
#include "profile/profiler.h"

typedef struct {
    Lab lab;
    Profiler profiler;
    double period_s; /* the mean of the periods, which vary from pair to pair */
    Matching *matching;
    Dataset *dataset;
    /* Of each side's last run, or NULL. There is no log without a known runtime. */
    Recording *recordings[2];
    JitLog *logs[2];
    /* The rest is private. */
    Subject *originals[2], *subjects[2];
    JitRecorder *recorders[2];
    Schedule schedule;
} Profiling;

/* The Subjects must have run before, and outlive it. `cpu_s` is about what one run uses. */
Profiling *profiling_new(const Lab *lab, Subject *const subjects[2], ProfilerKind kind,
                         double cpu_s, GError **error);
void profiling_free(Profiling *profiling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Profiling, profiling_free)

/* Runs each side once, and adds both runs to the Tallies, or on failure neither. */
bool profiling_add_pair(Profiling *profiling, GError **error);

guint profiling_pairs(const Profiling *profiling);

/* How many programs the side's last run started. */
guint profiling_programs(const Profiling *profiling, guint side);

/* About the most CPU time of a run that falls after the last sample of each of its threads. */
double profiling_blind_s(const Profiling *profiling, guint side);
