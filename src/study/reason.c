#include "study/reason.h"

#include "profile/calls.h"

/* The state in which the members spend most of their time. */
static CodeState usual_state(const Matching *matching, const bool *members)
{
    double seconds[CODE_UNKNOWN + 1] = {0};
    CodeState usual = CODE_SHARED;
    for (guint i = 0; i < matching->routines->len; i++) {
        const Routine *routine = matching->routines->pdata[i];
        CodeState state = routine_changed(routine) ? CODE_CHANGED : routine->state;
        if (members[i])
            seconds[state] += routine_seconds(routine, 0) + routine_seconds(routine, 1);
        if (seconds[state] > seconds[usual])
            usual = state;
    }
    return usual;
}

/* More work lengthens the last tier. An early tier is to blame only if it is what grew, and the
 * faster side got past it: a run that ends inside an early tier lengthens that with more work. */
static bool early_tier_grew(const Routine *routine, bool new_is_slower)
{
    const Site *slow = routine->sites[new_is_slower], *fast = routine->sites[!new_is_slower];
    if (!slow || !fast)
        return false;
    return slow->early_tier_s - fast->early_tier_s > 0.7 * (slow->user_s - fast->user_s) &&
           fast->last_tier_s > 0.02 * fast->user_s;
}

static Reason reason_for_same_code(const Cause *cause, CodeState state, const Matching *matching,
                                   const Circumstances *circumstances)
{
    if (cause->caller)
        return REASON_CALLER;
    if (circumstances->inputs_differ)
        return REASON_INPUT;
    if (circumstances->stale_placement && matching_same_files(matching))
        return REASON_PLACEMENT;
    return state == CODE_MOVED ? REASON_MOVED : REASON_DATA;
}

static Reason reason_for(Cause *cause, const Matching *matching, const bool *members,
                         const Circumstances *circumstances)
{
    const Routine *routine = cause->routine;
    CodeState state = routine ? routine->state : usual_state(matching, members);
    if (state == CODE_JIT)
        return routine && early_tier_grew(routine, cause->added.estimate > 0) ? REASON_EARLY_TIER
                                                                              : REASON_JIT;
    if (state == CODE_UNKNOWN)
        return REASON_UNNAMED;
    if (state == CODE_CHANGED || (routine && routine_changed(routine)))
        return REASON_CHANGED;
    double added_s = cause->added.estimate * matching->tallies[0]->runs;
    cause->caller = calls_changed_caller(matching, members, added_s);
    return reason_for_same_code(cause, state, matching, circumstances);
}

void reason_decide(Cause *cause, const Matching *matching, const bool *members,
                   const Circumstances *circumstances)
{
    cause->reason = reason_for(cause, matching, members, circumstances);
    cause->kind = cause->reason == REASON_MOVED        ? CAUSE_LAYOUT
                  : cause->reason == REASON_PLACEMENT  ? CAUSE_PLACEMENT
                  : cause->reason == REASON_EARLY_TIER ? CAUSE_WARMUP
                                                       : CAUSE_CODE;
}
