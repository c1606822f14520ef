/* Searches the main line, and then the branches of the merges that it blames. */
#include "study/bisect.h"

#include "study/bisect_line.h"
#include "study/bisect_slides.h"
#include <math.h>

const Candidate *shift_commit(const Shift *shift, guint position)
{
    return shift->line->pdata[position];
}

static GPtrArray *add_line(Bisection *bisection, char *const *ids)
{
    GPtrArray *line = g_ptr_array_new();
    for (; *ids; ids++)
        g_ptr_array_add(line, trials_candidate(bisection->trials, *ids));
    g_ptr_array_add(bisection->lines, line);
    return line;
}

Bisection *bisection_new(Trials *trials, char *const *ids, BisectPlan plan)
{
    Bisection *bisection = g_new0(Bisection, 1);
    bisection->trials = trials;
    bisection->plan = plan;
    bisection->lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    bisection->shifts = g_array_new(false, false, sizeof(Shift));
    bisection->posteriors = g_ptr_array_new_with_free_func((GDestroyNotify)posterior_free);
    guint commits = add_line(bisection, ids)->len - 1;
    bisection->spacing = ceil((double)commits / MAX(1, plan.probes));
    return bisection;
}

void bisection_free(Bisection *bisection)
{
    g_ptr_array_unref(bisection->lines);
    g_array_unref(bisection->shifts);
    g_ptr_array_unref(bisection->posteriors);
    g_free(bisection);
}

/* Drops commits that do not build from both ends of a branch. Fewer than two may be left. */
static bool trim_broken_ends(Trials *trials, GPtrArray *line, GError **error)
{
    for (guint dropped = 0; line->len >= 2; dropped++) {
        Candidate *first = line->pdata[0], *last = line->pdata[line->len - 1];
        if (!trials_try(trials, first, error) || !trials_try(trials, last, error))
            return false;
        if (first->state == CANDIDATE_WORKS && last->state == CANDIDATE_WORKS)
            break;
        g_ptr_array_remove_index(line, first->state == CANDIDATE_BROKEN ? 0 : line->len - 1);
        if (dropped >= 2 * BROKEN_TRIES)
            g_ptr_array_set_size(line, 0);
    }
    return true;
}

static bool finish_line(Walk *walk, bool ok, GError **error);

static bool search_branch(Bisection *bisection, char *const *ids, double size, GError **error)
{
    GPtrArray *line = add_line(bisection, ids);
    if (!trim_broken_ends(bisection->trials, line, error))
        return false;
    if (line->len < 2)
        return true;
    g_autoptr(GArray) shifts = g_array_new(false, false, sizeof(Shift));
    Walk walk = {bisection, bisection->trials, line, shifts, size};
    bool differs = false;
    bool ok = walk_differ(&walk, 0, line->len - 1, &differs, error) &&
              (!differs || walk_resolve(&walk, 0, line->len - 1, error));
    return finish_line(&walk, ok, error);
}

/* Reports what the branches of a merge changed, and the merge itself if that is not most of it. */
static bool report_commit(Bisection *bisection, Shift shift, GError **error)
{
    const BisectPlan *plan = &bisection->plan;
    const Candidate *commit = shift_commit(&shift, shift.to);
    g_autoptr(GPtrArray) branches = plan->branches(
        plan->branches_data, shift_commit(&shift, shift.from)->id, commit->id, error);
    guint first = bisection->shifts->len;
    bool ok = branches;
    for (guint i = 0; ok && i < branches->len; i++)
        ok = search_branch(bisection, branches->pdata[i], shift.change, error);
    double explained = 0;
    for (guint i = first; i < bisection->shifts->len; i++) {
        Shift *inner = &g_array_index(bisection->shifts, Shift, i);
        inner->merge = commit;
        if (inner->kind != SHIFT_VAGUE)
            explained += inner->change;
    }
    shift.branch_searched = ok && branches->len;
    if (explained / shift.change < 0.5)
        g_array_append_val(bisection->shifts, shift);
    return ok;
}

/* Hands a line's Shifts to the Bisection. After a failure (`ok` is false), it measures no more. */
static bool finish_line(Walk *walk, bool ok, GError **error)
{
    ok = ok && shifts_settle_slides(walk->shifts, walk->trials, error);
    for (guint i = 0; i < walk->shifts->len; i++) {
        Shift shift = g_array_index(walk->shifts, Shift, i);
        if (ok && shift.kind == SHIFT_COMMIT && walk->bisection->plan.branches)
            ok = report_commit(walk->bisection, shift, error);
        else if (shift.kind != SHIFT_SLIDE || shift.test)
            g_array_append_val(walk->bisection->shifts, shift);
    }
    return ok;
}

bool bisection_run(Bisection *bisection, GError **error)
{
    Trials *trials = bisection->trials;
    g_autoptr(GArray) shifts = g_array_new(false, false, sizeof(Shift));
    Walk walk = {bisection, trials, bisection->lines->pdata[0], shifts};
    guint last = walk.line->len - 1;
    Candidate *good = walk.line->pdata[0], *bad = walk.line->pdata[last];
    if (!trials_require(trials, good, error) || !trials_require(trials, bad, error))
        return false;
    /* With `all` the search goes on anyway, so it need not wait for `same`. */
    Cutoff cutoff = {trials_question(trials, 0, 0), .ceiling = INFINITY};
    bool hurry = bisection->plan.all && !trials->lab.policy.gate;
    bisection->ends = trials_test(trials, good, bad, hurry ? &cutoff : NULL, error);
    if (!bisection->ends)
        return false;
    bool differs = test_confirms(bisection->ends, 0);
    if (!differs && !bisection->plan.all)
        return true;
    bisection->searched = true;
    walk.largest = differs ? log(bisection->ends->verdicts[1].ratio) : INFINITY;
    bool ok = differs ? walk_resolve(&walk, 0, last, error) : walk_survey(&walk, 0, last, error);
    return finish_line(&walk, ok, error);
}

const Shift *bisection_lasting_shift(const Bisection *bisection)
{
    const GArray *shifts = bisection->shifts;
    if (shifts->len < 3 || !test_confirms(bisection->ends, 0))
        return NULL;
    const Shift *last = &g_array_index(shifts, Shift, shifts->len - 1);
    const GPtrArray *line = bisection->lines->pdata[0];
    double whole = log(bisection->ends->verdicts[1].ratio);
    Effect earlier =
        trials_effect(bisection->trials, line->pdata[0], shift_commit(last, last->from));
    bool lasts = last->kind == SHIFT_COMMIT && last->change / whole > 0.5 &&
                 fabs(earlier.change) + 2 * earlier.error < fabs(whole) / 2;
    return lasts ? last : NULL;
}
