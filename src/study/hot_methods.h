/* Which methods a Curve's iterations ran, and in which tier. Pure. */
#pragma once

#include "study/curve.h"
#include "study/logged_run.h"

/* Iterations in a row that ran a method in one tier. */
typedef struct {
    const JitTier *tier;
    const JitCode *code; /* the one most seen; NULL for an interpreter */
    guint from, to;
    double seconds;    /* of all those iterations */
    double per_call_s; /* of the median one */
} Stint;

typedef struct {
    const JitCode *code;
    guint iteration; /* the one running, or next to run, when it became ready */
    bool before_all; /* it was ready before the first iteration began */
} TierEvent;

/* Points into the LoggedRun. */
typedef struct {
    const char *name, *identity;
    /* Of the samples in all iterations, in the warm-up, and in the last quarter. */
    double share, early_share, late_share;
    GArray *events;     /* of TierEvent, in time order */
    GArray *stints;     /* cover the logged iterations, so there is at least one */
    double compile_s;   /* for its last tier; NaN if it never got there, or began there */
    double saved_s;     /* had it been promoted by time spent: an estimate, or NaN */
    guint promotion_by; /* if it was still to be promoted, iterations that would show it; or 0 */
} HotMethod;

/* An array that owns its HotMethods, hottest first. The Curve must be classified. */
GPtrArray *hot_methods_find(const LoggedRun *run, const Curve *curve);

const Stint *hot_method_last_stint(const HotMethod *method);

/* The method behind the Curve's warm-up, and the one that it ends in. Either may be NULL. */
const HotMethod *curve_early_method(const Curve *curve);
const HotMethod *curve_late_method(const Curve *curve);
