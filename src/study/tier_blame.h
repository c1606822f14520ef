/* The tier that accounts for a Curve's warm-up. Pure. */
#pragma once

#include "study/hot_methods.h"

typedef struct {
    const HotMethod *method; /* the hottest in the warm-up, or NULL */
    const JitTier *tier;     /* NULL unless its early tiers cost a good part of the warm-up */
    const JitCode *code;     /* of that tier, or NULL */
    const Stint *stint;      /* the one that lost most time */
    /* Or, if no whole iteration ran in an early tier: the highest promotion in the warm-up. */
    const TierEvent *promotion;
    guint compilations;
} TierBlame;

/* `run` is the one that the Curve's methods came from, or NULL. */
TierBlame tier_blame(const Curve *curve, const LoggedRun *run);
