/* Where one run of a command spent its CPU time. */
#pragma once

#include "profile/images.h"

/* One look at one thread. */
typedef struct {
    guint64 time_ns; /* on CLOCK_MONOTONIC */
    guint64 ip;      /* the user-mode instruction, as the process saw it */
    guint32 pid, tid;
    float seconds;  /* of CPU time that it stands for */
    bool in_kernel; /* in a system call or a fault that began at `ip` */
    bool whole;     /* the places reach the thread's first function */
    guint16 depth;  /* its places, innermost first; a caller's lies inside its call instruction */
    guint32 first;  /* in Recording.places */
} Hit;

/* Each series covers the whole run, and is in time order. */
typedef struct {
    GArray *hits;   /* frequent, with one place each */
    GArray *stacks; /* rarer, with their callers */
    GArray *places;
    guint programs; /* that were started, the command included */
    guint threads;  /* and processes that the command started; only perf counts them */
} Recording;

Recording *recording_new(void);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

/* The `hit->depth` places of one of its hits or stacks. */
const Place *recording_places(const Recording *recording, const Hit *hit);
