/* Binary segmentation: find one step between two commits that differ, then examine what lies on
 * either side of it in the same way. Stretches with equal ends are checked at intervals. */
#include "study/bisect_line.h"

#include "study/bisect_slides.h"
#include <math.h>

static bool examine(Walk *walk, guint from, guint to, GError **error);

static Candidate *commit_at(const Walk *walk, guint position)
{
    return walk->line->pdata[position];
}

static Effect effect_across(const Walk *walk, guint from, guint to)
{
    return trials_effect(walk->trials, commit_at(walk, from), commit_at(walk, to));
}

/* A search is costly, and each is a chance to be wrong, so a test has to agree with the screen. */
bool walk_differ(Walk *walk, guint from, guint to, bool *answer, GError **error)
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
    const Comparison *test;
    bool ok = trials_confirm(walk->trials, commit_at(walk, from), commit_at(walk, to), shift.change,
                             &test, error);
    if (test)
        shifts_add(walk->shifts, walk->trials, shift);
    return ok;
}

bool walk_resolve(Walk *walk, guint from, guint to, GError **error)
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
    g_autofree Effect *levels = trials_levels(walk->trials, walk->line, from);
    double threshold = log1p(walk->trials->lab.policy.threshold);
    for (guint i = from + 1; i < to; i++)
        if (fabs(levels[i].change) > threshold + 3 * levels[i].error)
            return i;
    return to;
}

bool walk_survey(Walk *walk, guint from, guint to, GError **error)
{
    guint position = known_outlier(walk, from, to);
    bool differs = false;
    if (position < to && !walk_differ(walk, from, position, &differs, error))
        return false;
    for (guint last = from; !differs; last = position) {
        if (!next_checkpoint(walk, last, to, &position, error))
            return false;
        if (position == to)
            return true;
        if (commit_at(walk, position)->state == CANDIDATE_WORKS &&
            !walk_differ(walk, from, position, &differs, error))
            return false;
    }
    return walk_resolve(walk, from, position, error) && examine(walk, position, to, error);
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
    if (!walk_differ(walk, from, to, &differs, error))
        return false;
    return differs ? walk_resolve(walk, from, to, error) : walk_survey(walk, from, to, error);
}
