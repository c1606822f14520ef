#include "explain/cause_words.h"

#include "explain/code.h"
#include "profile/calls.h"
#include <math.h>

static const Subject *subject_of(const CauseStudy *study, guint side)
{
    return study->comparison->subjects->pdata[side];
}

const char *cause_side_label(const CauseStudy *study, guint side)
{
    return subject_of(study, side)->label;
}

Label cause_points(const CauseStudy *study, double seconds)
{
    double points = 100 * seconds / study->coarse.before_s;
    Label label = {"0.0"};
    if (!(fabs(points) < 0.05))
        g_snprintf(label.text, sizeof label.text, "%+.*f", fabs(points) < 99.95 ? 1 : 0, points);
    return label;
}

Label cause_points_interval(const CauseStudy *study, Interval seconds)
{
    Label label = {"unbounded"};
    if (isfinite(seconds.high - seconds.low))
        g_snprintf(label.text, sizeof label.text, "%s to %s", cause_points(study, seconds.low).text,
                   cause_points(study, seconds.high).text);
    return label;
}

char *routine_title(const Routine *routine)
{
    const Function *function = routine_site(routine)->function;
    g_autofree char *name =
        function && function->symbol ? function_brief_name(function) : g_strdup(routine->name);
    if (function && (!function->symbol || routine->state == CODE_SHARED))
        return prose_printf("`%s` (%s)", name, image_name(routine->image));
    return prose_printf("`%s`", name);
}

char *cause_title(const Cause *cause)
{
    if (cause->kind == CAUSE_KERNEL || cause->kind == CAUSE_WAITING || cause->kind == CAUSE_UNKNOWN)
        return g_strdup(cause_kind_name(cause->kind));
    if (!cause->routine)
        return g_strdup("other functions");
    return routine_title(cause->routine);
}

static const char *early_tier_title(const Cause *cause)
{
    return cause->routine->sites[cause->added.estimate > 0]->early_tier->title;
}

char *cause_remark(const Cause *cause)
{
    static const char *const remarks[] = {
        [REASON_NONE] = "",
        [REASON_CHANGED] = "changed",
        [REASON_INPUT] = "same code, other input",
        [REASON_DATA] = "same code, other callers or data",
        [REASON_MOVED] = "only moved",
        [REASON_PLACEMENT] = "identical files",
        [REASON_JIT] = "JIT-compiled",
        [REASON_UNNAMED] = "no symbols",
    };
    if (cause->partners->len > 0)
        return prose_printf("net, as time moved between it and `%s`",
                            ((const Routine *)cause->partners->pdata[0])->name);
    if (cause->reason == REASON_CALLER)
        return prose_printf("same code, under `%s`", cause->caller->name);
    if (cause->reason == REASON_EARLY_TIER)
        return g_strdup(early_tier_title(cause));
    if (cause->kind == CAUSE_KERNEL && cause->routine)
        return prose_printf("from `%s`", cause->routine->name);
    if (cause->reason == REASON_CHANGED && cause->routine && routine_changed(cause->routine))
        return g_strdup(code_state_name(cause->routine->state));
    return g_strdup(remarks[cause->reason]);
}

static const char *change_clause(const Routine *routine)
{
    if (routine->state == CODE_ADDED)
        return "which is new";
    if (routine->state == CODE_REMOVED)
        return "which is gone";
    return routine->pair && routine->pair->change == CHANGE_UNSURE ? "whose code may have changed"
                                                                   : "whose code changed";
}

static char *reason_clause(const Cause *cause)
{
    bool one = cause->routine != NULL;
    const char *its = one ? "its" : "their";
    switch (cause->reason) {
    case REASON_CHANGED:
        return g_strdup(one ? change_clause(cause->routine) : "most of which changed");
    case REASON_CALLER:
        return prose_printf("whose code is the same, but %s caller `%s` changed", its,
                            cause->caller->name);
    case REASON_INPUT:
        return g_strdup_printf("whose code is the same, so %s callers or data changed with the "
                               "command",
                               its);
    case REASON_DATA:
        return g_strdup_printf("whose code is the same, so %s callers or data changed", its);
    case REASON_MOVED:
        return g_strdup_printf("whose code is the same: %s only moved, so layout is suspected",
                               one ? "it" : "they");
    case REASON_PLACEMENT:
        return g_strdup("although the files are identical, so their placement is suspected");
    case REASON_EARLY_TIER:
        return g_strdup_printf("while it runs as %s", early_tier_title(cause));
    case REASON_JIT:
        return g_strdup("compiled at run time");
    default:
        return g_strdup("which no symbol describes");
    }
}

static char *kernel_predicate(const Cause *cause)
{
    GString *text = g_string_new("in the kernel");
    if (cause->routine)
        g_string_append_printf(text, ", entered from `%s`", cause->routine->name);
    if (cause->caller)
        g_string_append_printf(text, " under `%s`, whose code changed", cause->caller->name);
    else if (cause->routine && routine_changed(cause->routine))
        g_string_append_printf(text, ", %s", change_clause(cause->routine));
    return g_string_free(text, false);
}

char *cause_predicate(const Cause *cause)
{
    if (cause->kind == CAUSE_KERNEL)
        return kernel_predicate(cause);
    if (cause->kind == CAUSE_WAITING)
        return g_strdup("spent waiting, not computing");
    if (cause->kind == CAUSE_UNKNOWN)
        return g_strdup("not accounted for");
    g_autofree char *clause = reason_clause(cause);
    if (!cause->routine)
        return g_strdup_printf("spread over many functions, %s", clause);
    g_autofree char *title = routine_title(cause->routine);
    return g_strdup_printf("in %s, %s", title, clause);
}

static void advise_on_moved_time(GString *text, const CauseStudy *study, const Cause *cause)
{
    const Routine *other = cause->partners->pdata[0];
    double runs = profiling_pairs(study->profiling);
    double own_s = routine_gain(cause->routine);
    g_string_append_printf(text, "Time moved between `%s` and `%s`", cause->routine->name,
                           other->name);
    if (cause->partners->len > 1)
        g_string_append_printf(text, " and %u more", cause->partners->len - 1);
    g_string_append_printf(text,
                           ", as it does when inlining changes or one function replaces another. "
                           "Alone, `%s` shows %s points; only the net change, %s, is counted. ",
                           cause->routine->name,
                           cause_points(study, own_s / runs * study->profile_scale).text,
                           cause_points(study, cause->added.estimate).text);
}

static void advise_on_callers(GString *text, const CauseStudy *study, const Cause *cause)
{
    g_autoptr(GPtrArray) path =
        calls_main_path(study->profiling->matching, cause->routine, cause->added.estimate > 0);
    if (path->len == 0)
        return;
    g_string_append(text, "Most of that time is in calls from ");
    for (guint i = 0; i < path->len; i++)
        g_string_append_printf(text, "%s`%s`", i ? " ← " : "",
                               ((const Routine *)path->pdata[i])->name);
    g_string_append(text, ". ");
}

static void advise_on_layouts(GString *text, const CauseStudy *study, bool layouts_follow)
{
    if (layouts_follow)
        g_string_append(text, "Both sides are now measured in many layouts, to find out. ");
    else if (subject_of(study, 1)->recipe->build)
        g_string_append(text, "To find out, `--layouts 20` relinks both sides in many layouts. ");
    else
        g_string_append(text, "To find out, have both sides built and relinked in many layouts: "
                              "`whyslower --build CMD --run CMD OLD NEW`. ");
}

static void advise_on_kernel(GString *text, const CoarseSplit *coarse)
{
    g_string_append_printf(text, "A run's page faults went from %s to %s, ",
                           format_count(round(coarse->faults[0])).text,
                           format_count(round(coarse->faults[1])).text);
    g_string_append_printf(text, "and its context switches from %s to %s. ",
                           format_count(round(coarse->switches[0])).text,
                           format_count(round(coarse->switches[1])).text);
}

static void advise_on_waiting(GString *text, const CoarseSplit *coarse)
{
    g_string_append(text, coarse->cores > 1.1
                              ? "Fewer threads are busy at once: look for a lock, a serial phase, "
                                "a sleep or I/O. "
                              : "Look for a sleep, a timeout, a lock, I/O or another process. ");
    if (interval_excludes_zero(coarse->user) && coarse->user.estimate * coarse->wait.estimate > 0)
        g_string_append(text, "On a busy machine, computing also brings waiting for a core, "
                              "which `--metric cpu` leaves out. ");
    g_string_append_printf(text, "A run's context switches went from %s to %s. ",
                           format_count(round(coarse->switches[0])).text,
                           format_count(round(coarse->switches[1])).text);
}

static void advise_on_reason(GString *text, const CauseStudy *study, const Cause *cause,
                             bool layouts_follow)
{
    const Routine *routine = cause->routine;
    if (cause->reason == REASON_MOVED) {
        g_string_append(text, "No function above it changed, but the data that it gets may have. ");
        advise_on_layouts(text, study, layouts_follow);
    } else if (cause->reason == REASON_CALLER) {
        g_string_append_printf(text,
                               "Most likely `%s` now asks for %s work, or passes other data. ",
                               cause->caller->name, cause->added.estimate > 0 ? "more" : "less");
        if (routine && routine->state == CODE_MOVED) {
            g_string_append_printf(text, "`%s` also moved, so layout may play a part. ",
                                   routine->name);
            advise_on_layouts(text, study, layouts_follow);
        }
    } else if (cause->reason == REASON_DATA && routine && routine->state == CODE_IDENTICAL) {
        g_string_append(text, "It has not moved, so the layout of its code is not suspected. ");
    } else if (cause->reason == REASON_PLACEMENT) {
        g_string_append(text, "To find out, put both on a disk-backed file system and run again. ");
    } else if (cause->reason == REASON_EARLY_TIER) {
        g_string_append(text, "`whyslower warmup` tells early speed from steady speed. ");
    } else if (routine && routine->state == CODE_CHANGED &&
               routine->pair->change != CHANGE_INSTRUCTIONS) {
        g_string_append_printf(text, "`%s` counts as changed: %s. ", routine->name,
                               change_phrase(routine->pair->change));
    }
}

char *cause_advice(const CauseStudy *study, const Cause *cause, bool layouts_follow)
{
    GString *text = g_string_new(NULL);
    if (cause->partners->len > 0)
        advise_on_moved_time(text, study, cause);
    bool given_work = cause->reason == REASON_CALLER || cause->reason == REASON_INPUT ||
                      cause->reason == REASON_DATA;
    if (cause->routine && (given_work || cause->routine->state == CODE_ADDED) &&
        cause->kind != CAUSE_KERNEL)
        advise_on_callers(text, study, cause);
    if (cause->kind == CAUSE_KERNEL)
        advise_on_kernel(text, &study->coarse);
    else if (cause->kind == CAUSE_WAITING)
        advise_on_waiting(text, &study->coarse);
    else
        advise_on_reason(text, study, cause, layouts_follow);
    return g_strchomp(g_string_free(text, false));
}
