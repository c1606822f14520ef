/* What if one side tiered differently? */
#pragma once

#include "jit/settings.h"
#include "study/warmup.h"

typedef enum {
    TRIED_MEASURED,
    TRIED_NO_PLACE, /* the command does not spell out the runtime's command line */
    TRIED_FAILED,
    TRIED_TOO_SLOW,
    TRIED_IN_VAIN, /* see `effect` */
} Tried;

typedef struct {
    const TierSetting *setting; /* NULL for the defaults */
    Tried tried;
    Effect effect;
    Subject *subject;
    /* If measured, the medians over its processes, and its first label. */
    double wall_s, outside_s;
    const Curve *curve;
} TierRow;

typedef struct {
    const Warmup *warmup;
    const WarmupSide *side;
    GArray *rows;         /* the defaults first */
    double limit_s;       /* after which a run was too slow */
    Warmup *screening;    /* all rows that took effect */
    const TierRow *pick;  /* the one with the shortest runs, unless that is the defaults */
    Warmup *confirmation; /* fresh runs of the defaults and the pick */
    Verdict whole;        /* on their whole runs */
} TierTrial;

/* The side must have a logged run. */
TierTrial *tier_trial_run(const Warmup *warmup, guint side, GError **error);
void tier_trial_free(TierTrial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TierTrial, tier_trial_free)
