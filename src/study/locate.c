#include "study/locate.h"

#include <math.h>

/* A test also informs, and a wrong one is soon given up, so it starts well short of certainty. */
static const double WORTH_TESTING = 0.85;
/* No model of noise deserves more trust than this. */
static const double MOST_CERTAIN = 0.999;
enum { MAX_REFUTED = 4, BLOCKS_EACH_HALVING = 400, SHARPENING_BLOCKS = 60, DIRECT_BLOCKS = 3 };

typedef struct {
    Trials *trials;
    const GPtrArray *line;
    guint from, to;
    guint first_block, refuted;
    double started_s;
} Hunt;

static Candidate *commit_at(const Hunt *hunt, guint position)
{
    return hunt->line->pdata[position];
}

/* Each halving of the stretch, and the last test, gets the budget of one comparison. */
static bool is_spent(const Hunt *hunt)
{
    const Trials *trials = hunt->trials;
    double halvings = 1 + log2(hunt->to - hunt->from), blocks = trials->blocks - hunt->first_block;
    return hunt->refuted >= MAX_REFUTED || blocks > halvings * BLOCKS_EACH_HALVING ||
           (trials->measuring_s - hunt->started_s > halvings * trials->lab.policy.max_time_s &&
            blocks > halvings * MAX(6, trials->lab.policy.min_pairs));
}

/* The measured commit that is furthest from both ends' levels once `sigmas` standard errors are
 * taken off, and that distance; -infinity if there is none. */
static double most_unlike_ends(const Hunt *hunt, double sigmas, guint *position)
{
    g_autofree Effect *rise = trials_levels(hunt->trials, hunt->line, hunt->from);
    g_autofree Effect *rest = trials_levels(hunt->trials, hunt->line, hunt->to);
    double best = -INFINITY;
    for (guint i = hunt->from + 1; i < hunt->to; i++) {
        double distance = fmin(fabs(rise[i].change) - sigmas * rise[i].error,
                               fabs(rest[i].change) - sigmas * rest[i].error);
        if (distance > best) {
            best = distance;
            *position = i;
        }
    }
    return best;
}

static guint blocks_between(const Hunt *hunt, guint before, guint after)
{
    const Match *match =
        trials_match(hunt->trials, commit_at(hunt, before), commit_at(hunt, after));
    return match ? match->log_ratios->len : 0;
}

static bool sample_against_ends(const Hunt *hunt, guint position, GError **error)
{
    bool first =
        blocks_between(hunt, hunt->from, position) <= blocks_between(hunt, position, hunt->to);
    return trials_sample(hunt->trials, commit_at(hunt, first ? hunt->from : position),
                         commit_at(hunt, first ? position : hunt->to), error);
}

/* Sets LOCATED_SEVERAL if some commit is like neither end, also when paired with them directly. */
static bool look_for_several(const Hunt *hunt, double change, Located *located, GError **error)
{
    double margin = fmax(0.1 * fabs(change), hunt->trials->lab.policy.threshold / 4);
    for (guint position = 0; most_unlike_ends(hunt, 2.5, &position) > margin;) {
        if (MIN(blocks_between(hunt, hunt->from, position),
                blocks_between(hunt, position, hunt->to)) >= DIRECT_BLOCKS) {
            *located = (Located){LOCATED_SEVERAL, {hunt->from, position}};
            break;
        }
        if (!sample_against_ends(hunt, position, error))
            return false;
    }
    return true;
}

/* A slide that is small beside the noise looks like a step that keeps failing its test. So first
 * take a closer look at the commit that seems most nearly halfway. */
static bool give_up(const Hunt *hunt, double change, Located *located, GError **error)
{
    const Trials *trials = hunt->trials;
    if (hunt->refuted >= MAX_REFUTED)
        located->place = (Gap){hunt->from, hunt->to, NAN}; /* the posterior has proved unreliable */
    guint position = 0;
    for (guint i = 0; hunt->refuted && i < SHARPENING_BLOCKS && located->kind != LOCATED_SEVERAL;
         i++) {
        if (most_unlike_ends(hunt, 1, &position) == -INFINITY ||
            i * trials->block_s > trials->lab.policy.max_time_s)
            break;
        if (!sample_against_ends(hunt, position, error) ||
            !look_for_several(hunt, change, located, error))
            return false;
    }
    return true;
}

/* Bayes' rule on the test's outcome alone: a wrong commit passes with probability alpha / 2, and
 * the right one at least half the time. This holds even where the stretch has other steps too.
 * Where it has not, the posterior also uses the size of what the test measured. */
static double probability_after_test(const Hunt *hunt, const Posterior *before)
{
    double prior = fmin(0.99, posterior_gap(before, before->likeliest)->probability);
    double by_outcome = prior / (prior + (1 - prior) * hunt->trials->lab.policy.alpha);
    g_autoptr(Posterior) after = posterior_new(hunt->trials, hunt->line, hunt->from, hunt->to);
    double by_size = posterior_gap(after, before->likeliest)->probability;
    return fmin(MOST_CERTAIN, fmax(by_outcome, by_size));
}

static bool test_likeliest(Hunt *hunt, const Posterior *posterior, Located *located, GError **error)
{
    Gap gap = *posterior_gap(posterior, posterior->likeliest);
    const Comparison *test;
    if (!trials_confirm(hunt->trials, commit_at(hunt, gap.from), commit_at(hunt, gap.to),
                        posterior->change, &test, error))
        return false;
    if (!test) {
        hunt->refuted++;
        return true;
    }
    gap.probability = probability_after_test(hunt, posterior);
    *located = (Located){LOCATED_STEP, gap, test};
    return true;
}

static bool probe_once(const Hunt *hunt, const Posterior *posterior, GError **error)
{
    Probe probe = posterior_next_probe(posterior, hunt->trials);
    Candidate *before = commit_at(hunt, probe.before), *after = commit_at(hunt, probe.after);
    if (!trials_try(hunt->trials, before, error) || !trials_try(hunt->trials, after, error))
        return false;
    if (before->state == CANDIDATE_BROKEN || after->state == CANDIDATE_BROKEN)
        return true;
    do {
        if (!trials_sample(hunt->trials, before, after, error))
            return false;
    } while (!isfinite(trials_match(hunt->trials, before, after)->effect.error));
    return true;
}

static bool has_vanished(const Hunt *hunt)
{
    Effect effect =
        trials_effect(hunt->trials, commit_at(hunt, hunt->from), commit_at(hunt, hunt->to));
    return fabs(effect.change) + effect.error < log1p(hunt->trials->lab.policy.threshold) / 2;
}

bool locate_step(Trials *trials, const GPtrArray *line, guint from, guint to, Watcher watcher,
                 Located *located, GError **error)
{
    Hunt hunt = {trials, line, from, to, trials->blocks, .started_s = trials->measuring_s};
    for (bool just_tested = false;;) {
        g_autoptr(Posterior) posterior = posterior_new(trials, line, from, to);
        if (watcher.show)
            watcher.show(posterior, watcher.data);
        *located = (Located){LOCATED_VAGUELY, posterior_interval(posterior, 0.95)};
        guint blocks = trials->blocks;
        if (has_vanished(&hunt))
            located->kind = LOCATED_NOTHING;
        else if (!look_for_several(&hunt, posterior->change, located, error))
            return false;
        if (located->kind != LOCATED_VAGUELY)
            return true;
        if (trials->blocks != blocks)
            continue; /* the posterior is out of date */
        bool ripe = !just_tested &&
                    posterior_gap(posterior, posterior->likeliest)->probability >= WORTH_TESTING &&
                    posterior_gap_is_closed(posterior, posterior->likeliest);
        if (!ripe && is_spent(&hunt))
            return give_up(&hunt, posterior->change, located, error);
        if (ripe ? !test_likeliest(&hunt, posterior, located, error)
                 : !probe_once(&hunt, posterior, error))
            return false;
        if (located->kind == LOCATED_STEP)
            return true;
        just_tested = ripe;
    }
}
