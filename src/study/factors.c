#include "study/factors.h"

#include "study/covering.h"
#include <math.h>

enum { MAX_SETS = 4, MAX_ROUNDS = 4, SHARPENING_BLOCKS = 40 };

static bool try_sides(FactorSearch *search, Setting *setting, GError **error)
{
    return trials_try(search->trials, setting->before, error) &&
           (setting_failure(setting) || trials_try(search->trials, setting->after, error));
}

static bool screen(FactorSearch *search, Setting *setting, GError **error)
{
    if (setting->refuted || (setting->test && setting->holds))
        return true;
    if (!try_sides(search, setting, error))
        return false;
    setting->screened = true;
    return setting_failure(setting) ||
           trials_screen(search->trials, setting->before, setting->after, search->question,
                         &setting->holds, error);
}

/* With a `ceiling`, a test that finds nothing goes on until it rules out a change of that size. */
static bool test(FactorSearch *search, Setting *setting, double ceiling, GError **error)
{
    if (!try_sides(search, setting, error))
        return false;
    if (setting_failure(setting) || setting->before == setting->after)
        return true;
    Cutoff cutoff = {search->question, ceiling};
    setting->test = trials_test(search->trials, setting->before, setting->after, &cutoff, error);
    if (!setting->test)
        return false;
    setting->screened = true;
    setting->holds = test_confirms(setting->test, search->question.direction);
    /* Several tests are run, and one may pass by luck, so all the pairs together have to agree. */
    Question question = search->question;
    question.careful = true;
    if (setting->holds && setting != search->everything &&
        !trials_screen(search->trials, setting->before, setting->after, question, &setting->holds,
                       error))
        return false;
    setting->refuted = !setting->holds;
    return true;
}

/* Turns off what it can of the factors from `first` up to `end`, by halves: Junker 2004,
 * "QuickXplain: preferred explanations and relaxations for over-constrained problems". */
static bool reduce(FactorSearch *search, Setting **setting, guint first, guint end, GError **error)
{
    Setting *fewer = setting_without(search, *setting, first, end);
    if (fewer == *setting)
        return true;
    if (!screen(search, fewer, error))
        return false;
    if (fewer->holds)
        *setting = fewer;
    if (fewer->holds || end - first == 1)
        return true;
    guint middle = (first + end) / 2;
    return reduce(search, setting, first, middle, error) &&
           reduce(search, setting, middle, end, error);
}

/* Another minimal set must lack a member of this one, so look again without each in turn:
 * Reiter 1987, "A theory of diagnosis from first principles". */
static bool collect_sets(FactorSearch *search, Setting *start, GPtrArray *sets, GError **error)
{
    if (sets->len >= MAX_SETS)
        return true;
    if (!screen(search, start, error))
        return false;
    if (!start->holds)
        return true;
    Setting *minimal = NULL;
    for (guint i = 0; i < sets->len && !minimal; i++)
        if (setting_includes(search, start, sets->pdata[i]))
            minimal = sets->pdata[i];
    if (!minimal) {
        minimal = start;
        if (!reduce(search, &minimal, 0, search->design.count, error))
            return false;
        g_ptr_array_add(sets, minimal);
    }
    for (guint i = 0; i < search->design.count; i++)
        if (minimal->values[i] &&
            !collect_sets(search, setting_without(search, start, i, i + 1), sets, error))
            return false;
    return true;
}

static bool is_full_design(const FactorSearch *search)
{
    return search->combinations <= FACTORS_FULL_DESIGN && !search->design.between_sides;
}

/* Screens the design's rows: all of a full one, else until one shows the difference. */
static bool screen_rows(FactorSearch *search, Setting **start, GError **error)
{
    const Design *design = &search->design;
    bool full = is_full_design(search);
    g_autoptr(GPtrArray) rows = full ? covering_all(design->sizes, design->count)
                                     : covering_pairs(design->sizes, design->count);
    for (guint i = 0; i < rows->len && (full || !(*start)->holds); i++) {
        Setting *setting = setting_for(search, rows->pdata[i]);
        if (!screen(search, setting, error))
            return false;
        if (setting->holds)
            *start = setting;
    }
    return true;
}

static bool is_minimal(const FactorSearch *search, const Setting *setting)
{
    for (guint i = 0; i < search->settings->len; i++) {
        const Setting *other = search->settings->pdata[i];
        if (other != setting && other->holds && setting_includes(search, setting, other))
            return false;
    }
    return setting->holds;
}

static bool screen_design(FactorSearch *search, GError **error)
{
    Setting *start = search->everything;
    if (is_full_design(search))
        return screen_rows(search, &start, error);
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    return (start->holds || screen_rows(search, &start, error)) &&
           collect_sets(search, start, sets, error);
}

/* A test that found nothing may only have been too short for the noise. */
static bool falls_short(const FactorSearch *search, const Setting *fewer, double ceiling)
{
    if (!fewer->test || fewer->test->verdicts[1].word == VERDICT_SAME)
        return true;
    /* Between two sides, a real difference may be too small a part of the whole. */
    if (search->design.between_sides && test_confirms(fewer->test, 0))
        return true;
    const Match *match = trials_match(search->trials, fewer->before, fewer->after);
    return trials_rule_out(search->trials, match, &(Cutoff){search->question, ceiling});
}

/* A test stops on a high estimate, so a noisy one is measured further before others are held to it.
 */
static bool sharpen(Trials *trials, const Match *match, double precision, guint blocks,
                    GError **error)
{
    while (match->effect.error > precision * fabs(match->effect.change) &&
           match->log_ratios->len < blocks && match->spent_s < trials->lab.policy.max_time_s)
        if (!trials_sample(trials, match->before, match->after, error))
            return false;
    return true;
}

/* Tests a set, and the set without each member. Sets `stands` if all agree with the screens. */
static bool confirm(FactorSearch *search, Setting *setting, bool *stands, GError **error)
{
    if (!test(search, setting, 0, error))
        return false;
    *stands = setting->holds;
    if (!*stands)
        return true;
    const Match *match = trials_match(search->trials, setting->before, setting->after);
    if (setting->active && !sharpen(search->trials, match, 0.2, G_MAXUINT, error))
        return false;
    double size = fmin(fabs(log(setting->test->verdicts[1].ratio)), fabs(match->effect.change));
    setting->doubtful = false;
    double ceiling = fmax(0.75 * size, log1p(search->trials->lab.policy.threshold));
    for (guint i = 0; i < search->design.count && *stands; i++) {
        if (!setting->values[i])
            continue;
        Setting *fewer = setting_without(search, setting, i, i + 1);
        if (!test(search, fewer, ceiling, error))
            return false;
        *stands = !fewer->holds;
        setting->doubtful = setting->doubtful || !falls_short(search, fewer, ceiling);
    }
    return true;
}

/* A doubtful set is worth naming only if it is the smallest. */
static void drop_doubtful_alternatives(GPtrArray *sets)
{
    for (guint i = sets->len; i-- > 1;)
        if (((const Setting *)sets->pdata[i])->doubtful ||
            ((const Setting *)sets->pdata[0])->doubtful)
            g_ptr_array_remove_index(sets, i);
}

/* Sets `settled` unless a test overturned a screen, which calls for another look. */
static bool confirm_minimal_sets(FactorSearch *search, bool *settled, GError **error)
{
    g_ptr_array_set_size(search->confirmed, 0);
    g_autoptr(GPtrArray) minimal = g_ptr_array_new();
    for (guint i = 0; i < search->settings->len; i++)
        if (is_minimal(search, search->settings->pdata[i]))
            g_ptr_array_add(minimal, search->settings->pdata[i]);
    g_ptr_array_sort(minimal, setting_fewest_first);
    *settled = true;
    for (guint i = 0; i < MIN(minimal->len, MAX_SETS); i++) {
        bool stands = false;
        /* It may seem minimal only because a smaller set has since been refuted. */
        Setting *setting = minimal->pdata[i];
        if (!reduce(search, &setting, 0, search->design.count, error) ||
            !confirm(search, setting, &stands, error))
            return false;
        if (stands && !g_ptr_array_find(search->confirmed, setting, NULL))
            g_ptr_array_add(search->confirmed, setting);
        *settled = *settled && stands;
    }
    g_ptr_array_sort(search->confirmed, setting_fewest_first);
    drop_doubtful_alternatives(search->confirmed);
    return true;
}

/* Asks whether a set gives about three quarters of the whole, which has to be known well first. */
static bool ask_for_most(FactorSearch *search, GError **error)
{
    Trials *trials = search->trials;
    const Match *whole =
        trials_match(trials, search->everything->before, search->everything->after);
    if (!sharpen(trials, whole, 0.05, SHARPENING_BLOCKS, error))
        return false;
    search->question.present = fabs(whole->effect.change);
    search->question.absent = search->question.present / 2;
    return true;
}

/* With everything on the full Policy applies, so that `same` can be said and stalls are seen. */
static bool test_everything(FactorSearch *search, GError **error)
{
    Trials *trials = search->trials;
    Setting *all = search->everything,
            *none = setting_without(search, all, 0, search->design.count);
    bool between = search->design.between_sides;
    /* Values may clash when they are all on; with all of them off there is no such excuse. */
    if (!between && !try_sides(search, all, error))
        return false;
    Setting *first = setting_failure(all) && !between ? none : all;
    if (!trials_require(trials, first->before, error) ||
        !trials_require(trials, first->after, error))
        return false;
    first->test = trials_test(trials, first->before, first->after, NULL, error);
    if (!first->test)
        return false;
    double change = log(first->test->verdicts[1].ratio);
    search->question = trials_question(trials, between && change < 0 ? -1 : 1, fmax(0, change));
    search->question.careful = !is_full_design(search);
    first->screened = true;
    first->holds = test_confirms(first->test, search->question.direction);
    first->refuted = !first->holds;
    return !between || !first->holds || ask_for_most(search, error);
}

bool factor_search_run(FactorSearch *search, GError **error)
{
    if (!test_everything(search, error))
        return false;
    bool settled = search->design.between_sides && !search->everything->holds;
    for (guint round = 0; !settled && round < MAX_ROUNDS; round++)
        if (!screen_design(search, error) || !confirm_minimal_sets(search, &settled, error))
            return false;
    return true;
}
