/* The early and the steady verdict between two Curves. Pure. */
#pragma once

#include "model/verdict.h"
#include "study/curve.h"

/* Fewer recorded processes than this do not show how far one process lies from the next. */
#define CONTRAST_FEW_PROCESSES 5
#define CONTRAST_ASSUMED_LUCK 0.15

/* Why no number of processes could give a steady verdict. */
typedef enum {
    CUT_NONE,
    CUT_STILL_CHANGING,
    CUT_ENDS_FIRST, /* before the other Curve is steady */
    CUT_EARLY_TIER, /* its hot method was still to be promoted */
} Cut;

typedef struct {
    const Curve *curves[2];
    double allowance; /* as in Evidence */
    bool unpaired;    /* the Curves were not interleaved */
    double drift;     /* then, as for judge_unpaired() */
    guint early_end;  /* from here on both are steady; at 0, `early` covers every iteration */
    Verdict early, steady;
    Cut cut;
    guint cut_curve;     /* which of `curves` it concerns */
    double rounding;     /* by how much the intervals were widened for times with few digits */
    double overtaken_at; /* the calls after which the one that led at first is behind, or 0 */
    guint winner;        /* which of `curves` overtakes */
    Spread spread;       /* of the steady ratio inside each pair */
} Contrast;

/* Fills in what follows `drift`. The Curves must be classified. The unit is a fresh run. */
void contrast_judge(Contrast *contrast, const Policy *policy);

/* By how much the second Curve's warm-up costs more than the first's. */
double contrast_excess_s(const Contrast *contrast);
