/* The iteration times of many processes, and the verdicts between two such sets. Pure. */
#pragma once

#include "import/iterations.h"
#include "model/verdict.h"
#include "stats/steady.h"

/* One label of one side. */
typedef struct {
    char *name; /* "NEW", "signed" or "NEW signed" */
    char *label;
    guint side;
    GPtrArray *laps;        /* of Lap, one for each process */
    GArray *keys;           /* of guint64, ascending; Laps with the same key are paired */
    Steadiness *steadiness; /* as of the last curve_classify() */
    GPtrArray *methods;     /* of HotMethod, hottest first; NULL unless a logged run was made */
} Curve;

Curve *curve_new(guint side, const char *label);
void curve_free(Curve *curve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Curve, curve_free)

/* Takes the Lap. */
void curve_add(Curve *curve, Lap *lap, guint64 key);
void curve_classify(Curve *curve);

Times lap_times(const Lap *lap);
Times curve_typical(const Curve *curve);
const Course *curve_course(const Curve *curve, guint process);

/* How long the first `iterations` last in the median process. */
double curve_elapsed_s(const Curve *curve, guint iterations);

/* What the iterations [from, to) typically take beyond the steady time. */
double curve_excess_s(const Curve *curve, guint from, guint to);

typedef struct {
    const Curve *curves[2];
    double allowance; /* as in Evidence */
    guint early_end;  /* from here on both are steady; at 0, `early` covers every iteration */
    Verdict early, steady;
    double overtaken_at; /* the calls after which the one that led at first is behind, or 0 */
    guint winner;        /* which of `curves` overtakes */
    Spread spread;       /* of the steady ratio inside each pair */
} Contrast;

/* Fills in what follows `allowance`. The Curves must be classified. The process is the unit. */
void contrast_judge(Contrast *contrast, const Policy *policy);

/* By how much the second Curve's warm-up costs more than the first's. */
double contrast_excess_s(const Contrast *contrast);
