#include "study/bisect_slides.h"

#include <math.h>

/* This many commits in a row that each add a like amount are one slide. */
enum { SLIDE_COMMITS = 4 };
/* A commit that adds this many times as much as its neighbours is a culprit of its own. */
static const double STANDS_OUT = 3;

static Shift *shift_at(const GArray *shifts, guint index)
{
    return &g_array_index(shifts, Shift, index);
}

static double slope_of(const Shift *shift)
{
    return fabs(shift->change) / (shift->to - shift->from);
}

/* The least that a Shift may change for each of its commits. */
static double least_slope(const Shift *shift)
{
    if (!shift->test)
        return slope_of(shift);
    const Verdict *verdict = &shift->test->verdicts[1];
    return fabs(log(shift->change > 0 ? verdict->low : verdict->high)) / (shift->to - shift->from);
}

/* Whether the commits between two Shifts, if there are any, move as those do. Commits that each
 * add about the threshold are confirmed only here and there. */
static bool are_linked(const Trials *trials, const Shift *first, const Shift *next)
{
    if (first->to == next->from)
        return true;
    Effect gap =
        trials_effect(trials, shift_commit(first, first->to), shift_commit(next, next->from));
    double change = first->change > 0 ? gap.change : -gap.change;
    guint length = next->from - first->to;
    double expected = length * fmin(slope_of(first), slope_of(next));
    /* A commit or two get the benefit of the doubt. */
    return (change > gap.error && STANDS_OUT * change > expected) ||
           (length <= 2 && change + 2 * gap.error > expected / 2);
}

static bool is_spread(const Shift *shift)
{
    return shift->kind == SHIFT_SLIDE || shift->kind == SHIFT_VAGUE;
}

/* Pieces of a slide that are too small to be told from steps come out as vague. */
static bool blend(const Trials *trials, const Shift *first, const Shift *next)
{
    if (first->change * next->change <= 0)
        return false;
    if (first->kind == SHIFT_SLIDE && next->kind == SHIFT_SLIDE)
        return true;
    guint distance = next->from - first->to;
    if (is_spread(first) && is_spread(next))
        return distance <= MAX(first->to - first->from, next->to - next->from) ||
               are_linked(trials, first, next);
    const Shift *slide = first->kind == SHIFT_SLIDE ? first : next,
                *step = slide == first ? next : first;
    return slide->kind == SHIFT_SLIDE && are_linked(trials, first, next) &&
           least_slope(step) < STANDS_OUT * slope_of(slide) &&
           slope_of(step) < 2 * STANDS_OUT * slope_of(slide);
}

/* How many Shifts from `first` on make one slide; 0 if they do not. */
static guint slide_length(const GArray *shifts, const Trials *trials, guint first)
{
    const Shift *start = shift_at(shifts, first), *next = start + 1;
    if (blend(trials, start, next))
        return 2;
    guint length = 1;
    for (; first + length < shifts->len; length++, next++) {
        double proportion = next->change / start->change;
        if (start->kind != SHIFT_COMMIT || next->kind != SHIFT_COMMIT ||
            proportion < 1 / STANDS_OUT || proportion > STANDS_OUT ||
            !are_linked(trials, next - 1, next))
            break;
    }
    return length >= SLIDE_COMMITS ? length : 0;
}

static bool join_once(GArray *shifts, const Trials *trials)
{
    for (guint first = 0; first + 1 < shifts->len; first++) {
        guint length = slide_length(shifts, trials, first);
        if (!length)
            continue;
        Shift *start = shift_at(shifts, first);
        Shift slide = {SHIFT_SLIDE, start->line, start->from, start[length - 1].to};
        slide.change =
            trials_effect(trials, shift_commit(&slide, slide.from), shift_commit(&slide, slide.to))
                .change;
        *start = slide;
        g_array_remove_range(shifts, first + 1, length - 1);
        return true;
    }
    return false;
}

void shifts_add(GArray *shifts, const Trials *trials, Shift shift)
{
    guint index = 0;
    while (index < shifts->len && shift_at(shifts, index)->from < shift.from)
        index++;
    g_array_insert_val(shifts, index, shift);
    while (join_once(shifts, trials))
        continue;
}

bool shifts_continue_slide(const GArray *shifts, guint from, guint to, double change,
                           double threshold)
{
    for (guint i = 0; i < shifts->len; i++) {
        const Shift *slide = shift_at(shifts, i);
        guint distance = slide->to <= from ? from - slide->to : slide->from - to;
        double steepness = change / (to - from) / copysign(slope_of(slide), slide->change);
        /* A step could hide in it, so it has to be small beside what is known to be gradual. */
        bool small = fabs(change) < fmax(2.5 * threshold, fabs(slide->change) / 3);
        if (slide->kind == SHIFT_SLIDE && small && steepness > 0.4 && steepness < 1.6 &&
            distance <= slide->to - slide->from)
            return true;
    }
    return false;
}

/* Moves the ends of a slide inwards over measured commits that add next to nothing. */
static void trim(Shift *slide, const Trials *trials)
{
    g_autofree Effect *levels = trials_levels(trials, slide->line, slide->from);
    double total = levels[slide->to].change;
    guint from = slide->from, to = slide->to;
    for (guint i = slide->from + 1; i < slide->to; i++) {
        if (!isfinite(levels[i].error))
            continue;
        double share = levels[i].change / total;
        if (share < 0.03) {
            from = i;
            to = slide->to;
        } else if (share > 0.97 && to == slide->to) {
            to = i;
        }
    }
    slide->from = from;
    slide->to = to;
    slide->change =
        trials_effect(trials, shift_commit(slide, from), shift_commit(slide, to)).change;
}

/* The measured commit whose level is nearest halfway, or the slide's start if there is none. */
static guint halfway(const Shift *slide, const Trials *trials)
{
    g_autofree Effect *levels = trials_levels(trials, slide->line, slide->from);
    guint best = slide->from;
    double least = INFINITY;
    for (guint i = slide->from + 1; i < slide->to; i++) {
        double distance = fabs(levels[i].change - slide->change / 2) + levels[i].error;
        if (distance < least) {
            least = distance;
            best = i;
        }
    }
    return best;
}

/* A slide that was only noise around one step has a half in which nothing happens. Sets `shared`
 * if fresh pairs show both halves moving, even by less than the threshold. */
static bool test_halves(const Shift *slide, Trials *trials, bool *shared, GError **error)
{
    guint ends[] = {slide->from, halfway(slide, trials), slide->to};
    Cutoff cutoff = {{slide->change > 0 ? 1 : -1, 0, fabs(slide->change) / 2}};
    *shared = ends[1] != ends[0];
    for (guint half = 0; half < 2 && *shared; half++) {
        const Comparison *test = trials_test(trials, slide->line->pdata[ends[half]],
                                             slide->line->pdata[ends[half + 1]], &cutoff, error);
        if (!test)
            return false;
        *shared = slide->change > 0 ? test->verdicts[1].low > 1 : test->verdicts[1].high < 1;
    }
    return true;
}

/* The gentler parts of a slide were too small to be found as pieces of their own. */
static void widen_slides(GArray *shifts, const Trials *trials)
{
    for (guint i = 0; i < shifts->len; i++) {
        Shift *slide = shift_at(shifts, i);
        if (slide->kind != SHIFT_SLIDE)
            continue;
        slide->from = i ? slide[-1].to : 0;
        slide->to = i + 1 < shifts->len ? slide[1].from : slide->line->len - 1;
        trim(slide, trials);
    }
}

bool shifts_settle_slides(GArray *shifts, Trials *trials, GError **error)
{
    do
        widen_slides(shifts, trials);
    while (join_once(shifts, trials));
    for (guint i = 0; i < shifts->len; i++) {
        Shift *slide = shift_at(shifts, i);
        if (slide->kind != SHIFT_SLIDE)
            continue;
        const Comparison *test;
        if (!trials_confirm(trials, slide->line->pdata[slide->from], slide->line->pdata[slide->to],
                            slide->change, &test, error))
            return false;
        if (!test) {
            g_array_remove_index(shifts, i--);
            continue;
        }
        slide->change = log(test->verdicts[1].ratio);
        bool shared = false;
        if (!test_halves(slide, trials, &shared, error))
            return false;
        slide->kind = shared ? SHIFT_SLIDE : SHIFT_VAGUE;
        slide->test = test;
        slide->probability = NAN;
    }
    return true;
}
