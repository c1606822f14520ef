#include "study/blame.h"

#include "profile/calls.h"
#include "study/reason.h"
#include <math.h>

enum { MAX_NAMED = 8 };

Cause *cause_new(CauseKind kind)
{
    Cause *cause = g_new(Cause, 1);
    *cause = (Cause){kind, .partners = g_ptr_array_new(), .seconds = {NAN, NAN}, .threads = 1};
    return cause;
}

void cause_free(Cause *cause)
{
    g_ptr_array_unref(cause->partners);
    g_free(cause);
}

const char *cause_kind_name(CauseKind kind)
{
    static const char *const names[] = {"code",   "layout",  "placement", "warmup",
                                        "kernel", "waiting", "unknown"};
    return names[kind];
}

const char *reason_name(Reason reason)
{
    static const char *const names[] = {NULL,    "changed",   "caller",     "input", "data",
                                        "moved", "placement", "early-tier", "jit",   "unnamed"};
    return names[reason];
}

/* Routines that are judged as one: usually a single one. */
typedef struct {
    GPtrArray *members;
    double seconds[2]; /* summed over the runs */
    bool changed;
} Group;

typedef struct {
    const Matching *matching;
    const Circumstances *circumstances;
    Paired whole;
    Interval whole_added;
    double total_s, changed_s; /* both sides' time, in all Groups and in the changed ones */
    double hit_s;
} Analysis;

static Group *group_new(void)
{
    Group *group = g_new0(Group, 1);
    group->members = g_ptr_array_new();
    return group;
}

static void group_free(Group *group)
{
    g_ptr_array_unref(group->members);
    g_free(group);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Group, group_free)

static void group_add(Group *group, const Routine *routine)
{
    g_ptr_array_add(group->members, (gpointer)routine);
    group->changed |= routine_changed(routine);
    for (guint side = 0; side < 2; side++)
        group->seconds[side] += routine_seconds(routine, side);
}

static int compare_change(const void *a, const void *b)
{
    const Group *first = *(Group *const *)a, *second = *(Group *const *)b;
    double lead =
        fabs(first->seconds[1] - first->seconds[0]) - fabs(second->seconds[1] - second->seconds[0]);
    return (lead < 0) - (lead > 0);
}

/* Largest change first. */
static GPtrArray *make_groups(const Matching *matching)
{
    guint count = matching->routines->len;
    g_autofree guint *leaders = calls_group_moved_time(matching);
    g_autofree Group **by_leader = g_new0(Group *, count);
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)group_free);
    for (guint i = 0; i < count; i++) {
        if (!by_leader[leaders[i]]) {
            by_leader[leaders[i]] = group_new();
            g_ptr_array_add(groups, by_leader[leaders[i]]);
        }
        group_add(by_leader[leaders[i]], matching->routines->pdata[i]);
    }
    g_ptr_array_sort(groups, compare_change);
    return groups;
}

static double *series_of(const Group *group, guint side, guint runs)
{
    double *series = g_new0(double, runs);
    for (guint i = 0; i < group->members->len; i++) {
        const Site *site = ((const Routine *)group->members->pdata[i])->sites[side];
        for (guint run = 0; site && run < runs; run++)
            series[run] += g_array_index(site->seconds, double, run);
    }
    return series;
}

static double threads_beside(const Group *group)
{
    double wall_s = 0;
    for (guint i = 0; i < group->members->len; i++) {
        const Routine *routine = group->members->pdata[i];
        for (guint side = 0; side < 2; side++)
            wall_s += routine->sites[side] ? routine->sites[side]->wall_s : 0;
    }
    return wall_s > 0 ? (group->seconds[0] + group->seconds[1]) / wall_s : 1;
}

static Cause *measure_group(const Analysis *analysis, const Group *group, double alpha)
{
    guint runs = analysis->whole.count;
    g_autofree double *before = series_of(group, 0, runs), *after = series_of(group, 1, runs);
    Cause *cause = cause_new(CAUSE_CODE);
    cause->added = attribute_part((Paired){{before, after}, runs}, analysis->whole,
                                  analysis->whole_added, analysis->hit_s, alpha);
    /* Levels that agree with the difference, from which common noise was taken out. */
    double middle_s = (group->seconds[0] + group->seconds[1]) / (2 * runs);
    cause->seconds[0] = group->seconds[0] > 0 ? MAX(0, middle_s - cause->added.estimate / 2) : 0;
    cause->seconds[1] = group->seconds[1] > 0 ? MAX(0, middle_s + cause->added.estimate / 2) : 0;
    cause->threads = threads_beside(group);
    return cause;
}

/* The Groups share the chance of error by their time, and the changed ones get half of it for
 * themselves. So a thousand cold functions do not blunt the test of a likely one (Genovese, Roeder
 * and Wasserman, "False discovery control with p-value weighting", Biometrika, 2006). */
static double error_weight(const Analysis *analysis, const Group *group)
{
    double seconds = group->seconds[0] + group->seconds[1];
    if (analysis->changed_s == 0)
        return seconds / analysis->total_s;
    return (seconds / analysis->total_s + (group->changed ? seconds / analysis->changed_s : 0)) / 2;
}

static int compare_gain(const void *a, const void *b)
{
    double lead = routine_gain(*(Routine *const *)a) - routine_gain(*(Routine *const *)b);
    return (lead < 0) - (lead > 0);
}

/* A Group goes by the member that moved furthest its way. The partners start with its opposite. */
static void name_group(Cause *cause, const Group *group, bool gained)
{
    g_ptr_array_sort(group->members, compare_gain);
    guint last = group->members->len - 1;
    cause->routine = group->members->pdata[gained ? 0 : last];
    for (guint i = 0; i < last; i++)
        g_ptr_array_add(cause->partners, group->members->pdata[gained ? last - i : i]);
}

static void find_reason(const Analysis *analysis, const Group *group, Cause *cause)
{
    g_autofree bool *members = g_new0(bool, analysis->matching->routines->len);
    for (guint i = 0; i < group->members->len; i++)
        members[((const Routine *)group->members->pdata[i])->index] = true;
    reason_decide(cause, analysis->matching, members, analysis->circumstances);
}

/* Returns whether it became a cause. */
static bool judge_group(const Analysis *analysis, const Group *group, Blame *blame)
{
    double difference_s = analysis->circumstances->difference_s;
    double alpha = analysis->circumstances->budget.this_look / 2 * error_weight(analysis, group);
    if (!(alpha > 0))
        return false;
    g_autoptr(Cause) cause = measure_group(analysis, group, alpha);
    double share = cause->added.estimate / difference_s;
    bool proven = interval_excludes_zero(cause->added) && fabs(share) >= smallest_cause_share;
    name_group(cause, group, proven || share > 0.5 ? cause->added.estimate > 0 : true);

    if (proven && blame->causes->len < MAX_NAMED) {
        find_reason(analysis, group, cause);
        g_ptr_array_add(blame->causes, g_steal_pointer(&cause));
        return true;
    }
    double usual_share = 2 * MIN(group->seconds[0], group->seconds[1]) / analysis->total_s;
    if (!proven)
        blame->unproven_excess = MAX(blame->unproven_excess, share - usual_share);
    if (share > 0.5 && !blame->candidate) {
        blame->candidate = g_steal_pointer(&cause);
    } else if (cause->partners->len > 0 &&
               routine_gain(cause->routine) / analysis->whole.count > 0.25 * fabs(difference_s)) {
        g_ptr_array_add(blame->moves, g_steal_pointer(&cause));
    }
    return false;
}

/* More of the same work shows in no single function, only in their sum. */
static void judge_rest(const Analysis *analysis, const Group *rest, Blame *blame)
{
    if (blame->candidate || rest->seconds[0] + rest->seconds[1] == 0)
        return;
    g_autoptr(Cause) cause =
        measure_group(analysis, rest, analysis->circumstances->budget.this_look / 4);
    if (!interval_excludes_zero(cause->added) ||
        fabs(cause->added.estimate / analysis->circumstances->difference_s) < smallest_cause_share)
        return;
    find_reason(analysis, rest, cause);
    g_ptr_array_add(blame->causes, g_steal_pointer(&cause));
}

Paired blame_totals(const Matching *matching)
{
    const GArray *before = matching->tallies[0]->user_s, *after = matching->tallies[1]->user_s;
    return (Paired){{(const double *)before->data, (const double *)after->data}, before->len};
}

static Analysis analysis_of(const Matching *matching, const Circumstances *circumstances,
                            const GPtrArray *groups)
{
    Analysis analysis = {matching, circumstances, blame_totals(matching)};
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        analysis.total_s += group->seconds[0] + group->seconds[1];
        analysis.changed_s += group->changed ? group->seconds[0] + group->seconds[1] : 0;
    }
    guint64 hits = matching->tallies[0]->hits + matching->tallies[1]->hits;
    analysis.hit_s = hits ? analysis.total_s / (double)hits : 0;
    ErrorBudget budget = {circumstances->budget.sequential, circumstances->budget.this_look / 4};
    analysis.whole_added = attribute_whole(analysis.whole, budget);
    return analysis;
}

Blame *blame_functions(const Matching *matching, const Circumstances *circumstances)
{
    g_autoptr(GPtrArray) groups = make_groups(matching);
    Analysis analysis = analysis_of(matching, circumstances, groups);
    Blame *blame = g_new0(Blame, 1);
    blame->whole = analysis.whole_added;
    blame->causes = g_ptr_array_new_with_free_func((GDestroyNotify)cause_free);
    blame->moves = g_ptr_array_new_with_free_func((GDestroyNotify)cause_free);

    g_autoptr(Group) rest = group_new();
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = groups->pdata[i];
        if (!judge_group(&analysis, group, blame))
            for (guint member = 0; member < group->members->len; member++)
                group_add(rest, group->members->pdata[member]);
    }
    judge_rest(&analysis, rest, blame);
    return blame;
}

void blame_free(Blame *blame)
{
    g_ptr_array_unref(blame->causes);
    g_ptr_array_unref(blame->moves);
    g_clear_pointer(&blame->candidate, cause_free);
    g_free(blame);
}

void blame_kernel_entry(const Matching *matching, Cause *kernel)
{
    double direction = kernel->added.estimate > 0 ? 1 : -1, total_s = 0, most_s = 0;
    const Routine *entry = NULL;
    for (guint i = 0; i < matching->routines->len; i++) {
        const Routine *routine = matching->routines->pdata[i];
        const Site *before = routine->sites[0], *after = routine->sites[1];
        double gain_s =
            direction * ((after ? after->kernel_s : 0) - (before ? before->kernel_s : 0));
        total_s += MAX(gain_s, 0);
        if (gain_s > most_s) {
            most_s = gain_s;
            entry = routine;
        }
    }
    /* A sampler that may not look into the kernel sees next to none of its time. */
    double expected_s = fabs(kernel->added.estimate) * matching->tallies[0]->runs;
    if (!entry || most_s < 0.5 * total_s || most_s < 0.25 * expected_s)
        return;
    kernel->routine = entry;
    kernel->caller = calls_kernel_caller(matching, entry, direction * most_s);
}
