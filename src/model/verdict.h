/* What is asked of a comparison, and what it answers. */
#pragma once

#include "model/metric.h"

typedef struct {
    Metric metric;
    double threshold;  /* 0.02 is 2% */
    double alpha;      /* 1 - confidence */
    double precision;  /* if not 0, go on until the interval's half-width is below it */
    double max_time_s; /* for each comparison */
    guint warmup_runs;
    guint min_pairs;
    guint max_pairs;
    bool gate;     /* --fail-if: go on until the interval is clear of the threshold */
    bool lockstep; /* the sides share one core in alternating slices */
} Policy;

Policy policy_default(void);

typedef enum { VERDICT_INCONCLUSIVE, VERDICT_SAME, VERDICT_SLOWER, VERDICT_FASTER } VerdictWord;

typedef enum {
    VERDICT_MEANS_DECIDE = 1 << 0,    /* the means disagree with the typical run */
    VERDICT_STALE_PLACEMENT = 1 << 1, /* the interval was widened for unrefreshed placement */
    VERDICT_FEW_PAIRS = 1 << 2,       /* `same`, but a rare stall could have been missed */
} VerdictNote;

typedef struct {
    VerdictWord word;
    double ratio, low, high; /* NEW over OLD; 0 to infinity while nothing is known */
    guint samples;           /* independent units */
    guint pairs;
    unsigned notes; /* VerdictNote bits */
    bool settled;   /* the Policy asks for no more runs */
} Verdict;

/* The word that an interval earns. */
VerdictWord verdict_word_for(double ratio, double low, double high, double threshold);
const char *verdict_word_name(VerdictWord word);
bool verdict_differs(const Verdict *verdict);
