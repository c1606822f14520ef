/* From two profiles to the functions that gained or lost time, each with the likely reason. */
#pragma once

#include "profile/match.h"
#include "study/attribution.h"

typedef enum {
    CAUSE_CODE,
    CAUSE_LAYOUT,
    CAUSE_PLACEMENT,
    CAUSE_WARMUP,
    CAUSE_KERNEL,
    CAUSE_WAITING,
    CAUSE_UNKNOWN,
} CauseKind;

typedef enum {
    REASON_NONE,
    REASON_CHANGED,    /* its own code */
    REASON_CALLER,     /* the same code, under a caller that changed */
    REASON_INPUT,      /* the same code, in commands that ask for different things */
    REASON_DATA,       /* the same code at the same address, so it was given other work */
    REASON_MOVED,      /* the same code at another address */
    REASON_PLACEMENT,  /* identical files that could not be given fresh memory */
    REASON_EARLY_TIER, /* a JIT-compiled method, before its last tier */
    REASON_JIT,        /* a JIT-compiled method otherwise */
    REASON_UNNAMED,    /* code that no symbol or unwind table describes */
} Reason;

typedef struct {
    CauseKind kind;
    Reason reason;
    const Routine *routine; /* NULL if it is spread thinly; for the kernel, where it is entered */
    const Routine *caller;  /* the changed function above it, or NULL */
    GPtrArray *partners;    /* the Routines that time moved to or from, which count with it */
    double seconds[2];      /* in one run of each side; NaN where only the difference is known */
    Interval added;
    double threads; /* that ran at the same time as it, on average */
    double share;   /* of the difference */
} Cause;

/* What has less of the difference than this is not listed on its own. */
static const double smallest_cause_share = 0.04;

Cause *cause_new(CauseKind kind);
void cause_free(Cause *cause);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cause, cause_free)

const char *cause_kind_name(CauseKind kind);
const char *reason_name(Reason reason);

/* What is known apart from the profiles. */
typedef struct {
    double difference_s;  /* about what NEW adds to a profiled run */
    bool inputs_differ;   /* the commands differ in more than their programs */
    bool stale_placement; /* their files could not be given fresh memory */
    ErrorBudget budget;
} Circumstances;

/* Its arrays own their Causes, whose Routines last until the Matching is updated. */
typedef struct {
    Interval whole;    /* all functions together */
    GPtrArray *causes; /* those whose intervals exclude zero, and hold together */
    GPtrArray *moves;  /* groups within which much time moved, to no proven effect */
    Cause *candidate;  /* the largest that is not proven, if it is large; or NULL */
    /* The most by which an unproven function's share of the difference exceeds that of the time. */
    double unproven_excess;
} Blame;

/* All functions' time in each run. Borrows from the Matching. */
Paired blame_totals(const Matching *matching);

/* Needs two runs of each side. */
Blame *blame_functions(const Matching *matching, const Circumstances *circumstances);
void blame_free(Blame *blame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blame, blame_free)

/* Sets the function that enters the kernel, if one accounts for most of what the kernel gained. */
void blame_kernel_entry(const Matching *matching, Cause *kernel);
