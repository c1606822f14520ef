#include "study/tier_blame.h"

#include <math.h>

#define GOOD_PART 0.3 /* of a warm-up, for a tier to be named as its cause */

static const TierEvent *event_at(const HotMethod *method, guint index)
{
    return &g_array_index(method->events, TierEvent, index);
}

static bool is_good_part(const Curve *curve, double lost_s)
{
    return lost_s >= GOOD_PART * curve_excess_s(curve, 0, curve->steadiness->side.steady_from);
}

static const Stint *costliest_stint(const HotMethod *method, const Curve *curve)
{
    const Stint *best = NULL;
    double level = curve->steadiness->side.level, most = 0, total = 0;
    double final_s = fmax(level, hot_method_last_stint(method)->per_call_s);
    for (guint i = 0; i + 1 < method->stints->len; i++) {
        const Stint *stint = &g_array_index(method->stints, Stint, i);
        double lost_s = stint->seconds - final_s * (stint->to - stint->from);
        /* The logged run may be promoted later than the timed ones, but hardly twice as late. */
        if (stint->per_call_s <= final_s * (1 + STEADY_TOLERANCE) ||
            stint->from > 2 * curve->steadiness->side.steady_from)
            continue;
        best = lost_s > most ? stint : best;
        most = fmax(most, lost_s);
        total += lost_s;
    }
    return is_good_part(curve, total) ? best : NULL;
}

static const TierEvent *early_promotion(const HotMethod *method, const Curve *curve, guint *count)
{
    const TierEvent *best = NULL;
    guint end = 0;
    *count = 0;
    for (guint i = 0; i < method->events->len; i++) {
        const TierEvent *event = event_at(method, i);
        if (event->before_all || event->iteration > curve->steadiness->side.steady_from)
            continue;
        if (!best || event->code->tier->rank > best->code->tier->rank)
            best = event;
        end = event->iteration + 1;
        ++*count;
    }
    return is_good_part(curve, curve_excess_s(curve, 0, end)) ? best : NULL;
}

/* The one most seen, or else the last logged. */
static const JitCode *code_in_tier(const HotMethod *method, const JitTier *tier)
{
    const JitCode *code = NULL;
    for (guint i = 0; i < method->events->len; i++)
        code = event_at(method, i)->code->tier == tier ? event_at(method, i)->code : code;
    guint longest = 0;
    for (guint i = 0; i < method->stints->len; i++) {
        const Stint *stint = &g_array_index(method->stints, Stint, i);
        if (stint->tier == tier && stint->code && stint->to - stint->from > longest) {
            longest = stint->to - stint->from;
            code = stint->code;
        }
    }
    return code;
}

TierBlame tier_blame(const Curve *curve, const LoggedRun *run)
{
    TierBlame blame = {curve_early_method(curve)};
    if (!blame.method)
        return blame;
    const JitTier *first =
        run->runtime->initial ? run->runtime->initial : event_at(blame.method, 0)->code->tier;
    blame.stint = costliest_stint(blame.method, curve);
    blame.promotion = early_promotion(blame.method, curve, &blame.compilations);
    if (blame.stint)
        blame.tier = blame.stint->tier;
    else if (blame.promotion && blame.promotion->code->tier != first)
        blame.tier = first;
    blame.code = code_in_tier(blame.method, blame.tier);
    return blame;
}
