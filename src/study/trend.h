/* When did each benchmark of a History change? */
#pragma once

#include "model/history.h"
#include "stats/changepoint.h"
#include "stats/flips.h"

/* A shorter series is not judged. */
#define TREND_FEWEST_POINTS 6
/* A last level with fewer points is provisional. */
#define TREND_LASTING_POINTS 4

typedef struct {
    guint index;            /* the first point at the new level */
    guint earliest, latest; /* the plausible values of `index`, both included */
    double before, after;   /* the levels */
    Interval ratio;
    bool worse;
    bool provisional;
    bool gradual; /* a slope rather than a step; the range covers it */
    int undoes;   /* the earlier change whose level this one returns to, or -1 */
    bool undone;  /* by a later, lasting change */
} Change;

typedef struct {
    const HistorySeries *series;
    guint count;
    Commit **commits; /* for each point, in order */
    double *values;   /* the median of each commit's readings */
    GArray *segments; /* of Segment, with flips flattened */
    GArray *changes;  /* of Change, oldest first */
    GArray *flips;    /* of Flip */
    guint spikes;
} Trend;

typedef struct {
    double threshold, alpha;
} TrendRule;

/* Puts the readings in order and judges them. The series has at least one, and must outlive it. */
Trend *trend_of(const HistorySeries *series, TrendRule rule);
void trend_free(Trend *trend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trend, trend_free)

static inline Change *trend_change(const Trend *trend, guint index)
{
    return &g_array_index(trend->changes, Change, index);
}
