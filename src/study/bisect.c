/* Binary segmentation: find one step between two commits that differ, then examine what lies on
 * either side of it in the same way. Stretches with equal ends are checked at intervals. */
#include "study/bisect.h"

#include "study/bisect_slides.h"
#include <math.h>

enum { BROKEN_TRIES = 4 }; /* neighbours to try in place of a commit that does not build */

/* The search of one line. */
typedef struct {
    Bisection *bisection;
    Trials *trials;
    const GPtrArray *line;
    GArray *shifts;
    double largest; /* the size of change that led to this line */
} Walk;

static bool examine(Walk *walk, guint from, guint to, GError **error);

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

static Candidate *commit_at(const Walk *walk, guint position)
{
    return walk->line->pdata[position];
}

static Effect effect_across(const Walk *walk, guint from, guint to)
{
    return trials_effect(walk->trials, commit_at(walk, from), commit_at(walk, to));
}

/* A search is costly, and each is a chance to be wrong, so a test has to agree with the screen. */
static bool differ(Walk *walk, guint from, guint to, bool *answer, GError **error)
{
    Candidate *before = commit_at(walk, from), *after = commit_at(walk, to);
    Cutoff cutoff = {trials_question(walk->trials, 0, walk->largest)};
    walk->bisection->sensitivity = fmax(walk->bisection->sensitivity, cutoff.question.present);
    if (!trials_screen(walk->trials, before, after, cutoff.question, answer, error))
        return false;
    if (!*answer)
        return true;
    const Comparison *test = trials_test(walk->trials, before, after, &cutoff, error);
    *answer = test && test_confirms(test, 0);
    return test;
}

static bool has_shift_in(const Walk *walk, guint from, guint to)
{
    for (guint i = 0; i < walk->shifts->len; i++) {
        const Shift *shift = &g_array_index(walk->shifts, Shift, i);
        if (shift->from < to && shift->to > from)
            return true;
    }
    return false;
}

/* Follows the larger part first: if any commit stands out from a slide, that is where it is. */
static bool resolve_parts(Walk *walk, guint from, guint middle, guint to, GError **error)
{
    double change = effect_across(walk, from, to).change;
    double share = effect_across(walk, from, middle).change / change;
    double even_share = (double)(middle - from) / (to - from);
    double threshold = walk->trials->lab.policy.threshold;
    bool slides_on =
        shifts_continue_slide(walk->shifts, from, middle, share * change, threshold) &&
        shifts_continue_slide(walk->shifts, middle, to, (1 - share) * change, threshold);
    if (!slides_on) {
        bool ok = share > even_share
                      ? examine(walk, from, middle, error) && examine(walk, middle, to, error)
                      : examine(walk, middle, to, error) && examine(walk, from, middle, error);
        if (!ok)
            return false;
    }
    /* The whole differs, and neither part does by enough to be searched. */
    if (!has_shift_in(walk, from, to) && !walk->bisection->too_many)
        shifts_add(walk->shifts, walk->trials,
                   (Shift){SHIFT_SLIDE, walk->line, from, to, .change = change});
    return true;
}

/* Even "somewhere here" is only said of a stretch that a test found to differ. */
static bool add_vague(Walk *walk, guint from, guint to, Shift shift, GError **error)
{
    int direction = shift.change > 0 ? 1 : -1;
    Cutoff cutoff = {trials_question(walk->trials, direction, shift.change)};
    const Comparison *test =
        trials_test(walk->trials, commit_at(walk, from), commit_at(walk, to), &cutoff, error);
    if (test && test_confirms(test, direction))
        shifts_add(walk->shifts, walk->trials, shift);
    return test;
}

static bool resolve(Walk *walk, guint from, guint to, GError **error)
{
    Bisection *bisection = walk->bisection;
    if (walk->shifts->len >= BISECT_MAX_SHIFTS) {
        bisection->too_many = true;
        return true;
    }
    Located found;
    bool ok =
        locate_step(walk->trials, walk->line, from, to, bisection->plan.watcher, &found, error);
    if (bisection->plan.watcher.show)
        bisection->plan.watcher.show(NULL, bisection->plan.watcher.data);
    if (walk->line == bisection->lines->pdata[0] && (!ok || found.kind == LOCATED_STEP))
        g_ptr_array_add(bisection->posteriors, posterior_new(walk->trials, walk->line, from, to));
    Shift shift = {SHIFT_VAGUE,
                   walk->line,
                   found.place.from,
                   found.place.to,
                   found.place.probability,
                   effect_across(walk, from, to).change};
    if (!ok) {
        bisection->pending = shift;
        return false;
    }
    if (found.kind == LOCATED_SEVERAL)
        return resolve_parts(walk, from, found.place.to, to, error);
    if (found.kind == LOCATED_VAGUELY)
        return add_vague(walk, from, to, shift, error);
    if (found.kind != LOCATED_STEP)
        return true;
    shift.kind = shift.to - shift.from == 1 ? SHIFT_COMMIT : SHIFT_RANGE;
    shift.test = found.test;
    shift.change = log(found.test->verdicts[1].ratio);
    shifts_add(walk->shifts, walk->trials, shift);
    return examine(walk, from, shift.from, error) && examine(walk, shift.to, to, error);
}

/* The next commit to check after `last`: a built one if one is far enough on. It is `to` if none
 * is needed, and may be broken. */
static bool next_checkpoint(Walk *walk, guint last, guint to, guint *position, GError **error)
{
    guint spacing = MAX(1, walk->bisection->spacing);
    *position = to;
    if (to - last <= spacing)
        return true;
    guint checks = (to - last - 1) / spacing;
    guint nearest = to - checks * spacing; /* any sooner would take one more check */
    for (*position = last + spacing; *position >= nearest; --*position)
        if (commit_at(walk, *position)->state == CANDIDATE_WORKS)
            return true;
    for (guint back = 0; back < MIN(spacing, BROKEN_TRIES); back++) {
        *position = last + spacing - back;
        if (!trials_try(walk->trials, commit_at(walk, *position), error))
            return false;
        if (commit_at(walk, *position)->state == CANDIDATE_WORKS)
            return true;
    }
    *position = last + spacing;
    return true;
}

/* The first measured commit in a stretch that is plainly unlike its start, or `to`. */
static guint known_outlier(const Walk *walk, guint from, guint to)
{
    g_autofree Effect *levels = trials_levels(walk->trials, commit_at(walk, from));
    double threshold = log1p(walk->trials->lab.policy.threshold);
    for (guint i = from + 1; i < to; i++) {
        int node = commit_at(walk, i)->node;
        if (node >= 0 && fabs(levels[node].change) > threshold + 3 * levels[node].error)
            return i;
    }
    return to;
}

/* Looks between equal ends for a change that was undone. */
static bool survey(Walk *walk, guint from, guint to, GError **error)
{
    guint position = known_outlier(walk, from, to);
    bool differs = false;
    if (position < to && !differ(walk, from, position, &differs, error))
        return false;
    for (guint last = from; !differs; last = position) {
        if (!next_checkpoint(walk, last, to, &position, error))
            return false;
        if (position == to)
            return true;
        if (commit_at(walk, position)->state == CANDIDATE_WORKS &&
            !differ(walk, from, position, &differs, error))
            return false;
    }
    return resolve(walk, from, position, error) && examine(walk, position, to, error);
}

static bool examine(Walk *walk, guint from, guint to, GError **error)
{
    bool differs = false;
    if (from == to || walk->bisection->too_many)
        return true;
    /* Next to a slide, a part as small and as steep is more of the same. */
    Effect known = effect_across(walk, from, to);
    double threshold = walk->trials->lab.policy.threshold;
    if (fabs(known.change) + known.error < 3 * threshold && fabs(known.change) > 2 * known.error &&
        shifts_continue_slide(walk->shifts, from, to, known.change, threshold)) {
        shifts_add(walk->shifts, walk->trials,
                   (Shift){SHIFT_SLIDE, walk->line, from, to, .change = known.change});
        return true;
    }
    if (!differ(walk, from, to, &differs, error))
        return false;
    return differs ? resolve(walk, from, to, error) : survey(walk, from, to, error);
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
    bool ok = differ(&walk, 0, line->len - 1, &differs, error) &&
              (!differs || resolve(&walk, 0, line->len - 1, error));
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
    Candidate *good = commit_at(&walk, 0), *bad = commit_at(&walk, last);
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
    bool ok = differs ? resolve(&walk, 0, last, error) : survey(&walk, 0, last, error);
    return finish_line(&walk, ok, error);
}
