/* What the two samplers have in common. Private to the profiler. */
#pragma once

#include "profile/recording.h"
#include "profile/unwind.h"

typedef struct {
    pid_t pid; /* held before its exec */
    double period_s;
    Images *images;
    Recording *recording;
    double watched_s; /* the CPU time that the sampler could see, if it can tell; else NaN */
    gint ended;       /* atomic: the launcher has seen the last of the command */
} Target;

/* All three are called on one thread that does nothing else, as ptrace requires. */
typedef struct {
    /* The sampler's state, or NULL. */
    void *(*attach)(Target *target, GError **error);
    /* Fills the Recording until the command has ended. */
    void (*follow)(void *state);
    void (*free)(void *state);
} Probe;

extern const Probe probe_perf, probe_ptrace;

/* Each completes `hit` from the registers, and appends it to its series. */
void target_add_hit(Target *target, Space *space, Hit hit, const Registers *registers);
void target_add_stack(Target *target, Space *space, Hit hit, const Registers *registers,
                      const void *stack, size_t stack_size);

/* A table from process IDs to their Spaces, and the one for `pid`, made if it is missing. */
GHashTable *spaces_new(void);
Space *spaces_get(GHashTable *spaces, const Target *target, guint32 pid);

guint64 monotonic_ns(void);
