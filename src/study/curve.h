/* The iteration times of many processes. Pure. */
#pragma once

#include "import/iterations.h"
#include "stats/steady.h"

/* One label of one side. */
typedef struct {
    char *name; /* "NEW", "signed" or "NEW signed" */
    char *label;
    guint side;
    GPtrArray *laps; /* of Lap, one for each process */
    GArray *keys;    /* of guint64, ascending: a Lap's run << 32, plus its fork in that run */
    Steadiness *steadiness; /* as of the last curve_classify() */
    GPtrArray *methods;     /* of HotMethod, hottest first; NULL unless a logged run was made */
} Curve;

Curve *curve_new(guint side, const char *label);
void curve_free(Curve *curve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Curve, curve_free)

/* Takes the Lap. A harness that forks gives several in one run. */
void curve_add(Curve *curve, Lap *lap, guint run);
void curve_classify(Curve *curve);

Times lap_times(const Lap *lap);
Times curve_typical(const Curve *curve);
const Course *curve_course(const Curve *curve, guint process);

/* How long the first `iterations` last in the median process. */
double curve_elapsed_s(const Curve *curve, guint iterations);

/* What the iterations [from, to) typically take beyond the steady time. */
double curve_excess_s(const Curve *curve, guint from, guint to);

/* By what fraction rounding may have moved its steady time. Times that vary average it away. */
double curve_rounding(const Curve *curve);
