/* Probabilistic bisection: Horstein 1963, "Sequential transmission using noiseless feedback", and
 * Waeber, Frazier and Henderson 2013, "Bisection search with noisy responses". Here an answer is
 * a measured ratio, and a pair of any two commits asks whether the step lies between them. */
#include "study/posterior.h"

#include <math.h>

/* Unrelated edits move each commit's speed a little, which no number of pairs averages away.
 * This is that spread, as a share of the step. */
static const double JITTER = 0.1;

enum {
    SIZES = 9,      /* sizes of the step, from half to twice the estimate */
    MAX_BROKEN = 12 /* failures in one gap, after which all commits between them count as broken */
};

static const Candidate *commit_at(const Posterior *posterior, guint position)
{
    return posterior->line->pdata[position];
}

const Gap *posterior_gap(const Posterior *posterior, guint index)
{
    return &g_array_index(posterior->gaps, Gap, index);
}

/* Student's t with 4 degrees of freedom, so that one wild estimate cannot rule a commit out. */
static double log_likelihood(Effect effect, double truth, double jitter)
{
    double z = (effect.change - truth) / hypot(effect.error, jitter);
    return -2.5 * log1p(z * z / 4);
}

/* Adds a Match that spans the gaps from `first` up to `end`; `fit` is by gap, then by size. */
static void weigh_match(const Posterior *posterior, Effect effect, guint first, guint end,
                        double *fit)
{
    double jitter = JITTER * fabs(posterior->change);
    double without = log_likelihood(effect, 0, jitter);
    for (guint size = 0; size < SIZES; size++) {
        double step = posterior->change * exp2(2.0 * size / (SIZES - 1) - 1);
        double gain = log_likelihood(effect, step, jitter) - without;
        for (guint gap = first; gap < end; gap++)
            fit[gap * SIZES + size] += gain;
    }
}

static double *weigh_matches(const Posterior *posterior, const Trials *trials)
{
    guint count = posterior->gaps->len;
    g_autofree guint *ranks = g_new0(guint, trials->nodes + 1); /* from 1; 0 is outside */
    for (guint i = 0; i <= count; i++) {
        guint position =
            i ? posterior_gap(posterior, i - 1)->to : posterior_gap(posterior, 0)->from;
        if (commit_at(posterior, position)->node >= 0)
            ranks[commit_at(posterior, position)->node] = i + 1;
    }
    double *fit = g_new0(double, (size_t)count *SIZES);
    for (guint i = 0; i < trials->matches->len; i++) {
        const Match *match = trials->matches->pdata[i];
        guint before = ranks[match->before->node], after = ranks[match->after->node];
        if (before && after > before && isfinite(match->effect.error))
            weigh_match(posterior, match->effect, before - 1, after - 1, fit);
    }
    return fit;
}

/* Before any pair, every commit is as likely as any other. */
static void normalise(Posterior *posterior, const double *fit)
{
    Gap *gaps = (Gap *)posterior->gaps->data;
    double best = -INFINITY, total = 0;
    for (guint i = 0; i < posterior->gaps->len * SIZES; i++)
        best = fmax(best, fit[i]);
    for (guint i = 0; i < posterior->gaps->len; i++) {
        for (guint size = 0; size < SIZES; size++)
            gaps[i].probability += (gaps[i].to - gaps[i].from) * exp(fit[i * SIZES + size] - best);
        total += gaps[i].probability;
    }
    for (guint i = 0; i < posterior->gaps->len; i++)
        gaps[i].probability /= total;
    for (guint i = 0; i < posterior->gaps->len; i++)
        if (gaps[i].probability > gaps[posterior->likeliest].probability)
            posterior->likeliest = i;
}

Posterior *posterior_new(const Trials *trials, const GPtrArray *line, guint from, guint to)
{
    Posterior *posterior = g_new0(Posterior, 1);
    posterior->line = line;
    posterior->gaps = g_array_new(false, false, sizeof(Gap));
    posterior->change = trials_effect(trials, line->pdata[from], line->pdata[to]).change;
    Gap gap = {.from = from};
    for (gap.to = from + 1; gap.to <= to; gap.to++) {
        if (gap.to < to && commit_at(posterior, gap.to)->state != CANDIDATE_WORKS)
            continue;
        g_array_append_val(posterior->gaps, gap);
        gap.from = gap.to;
    }
    g_autofree double *fit = weigh_matches(posterior, trials);
    normalise(posterior, fit);
    return posterior;
}

void posterior_free(Posterior *posterior)
{
    g_array_unref(posterior->gaps);
    g_free(posterior);
}

Gap posterior_interval(const Posterior *posterior, double probability)
{
    guint count = posterior->gaps->len;
    Gap best = {posterior_gap(posterior, 0)->from, posterior_gap(posterior, count - 1)->to, 1};
    for (guint first = 0; first < count; first++) {
        Gap run = {.from = posterior_gap(posterior, first)->from};
        for (guint last = first; last < count && run.probability < probability; last++) {
            run.to = posterior_gap(posterior, last)->to;
            run.probability += posterior_gap(posterior, last)->probability;
        }
        if (run.probability >= probability && run.to - run.from < best.to - best.from)
            best = run;
    }
    return best;
}

/* The broken commits of a gap. Breakage comes in runs, so their neighbours are suspect. */
typedef struct {
    guint count, first, last;
} Breakage;

static Breakage breakage_in(const Posterior *posterior, const Gap *gap)
{
    Breakage breakage = {0};
    for (guint position = gap->from + 1; position < gap->to; position++) {
        if (commit_at(posterior, position)->state != CANDIDATE_BROKEN)
            continue;
        if (!breakage.count++)
            breakage.first = position;
        breakage.last = position;
    }
    return breakage;
}

static double chance_to_build(const Posterior *posterior, Breakage breakage, guint position)
{
    if (commit_at(posterior, position)->state != CANDIDATE_UNTRIED)
        return 0;
    if (!breakage.count)
        return 1;
    if (position > breakage.first && position < breakage.last)
        return breakage.count < MAX_BROKEN ? 0.3 / breakage.count : 0;
    double distance =
        position < breakage.first ? breakage.first - position : position - breakage.last;
    return distance / (distance + 1 + breakage.last - breakage.first);
}

bool posterior_gap_is_closed(const Posterior *posterior, guint index)
{
    const Gap *gap = posterior_gap(posterior, index);
    Breakage breakage = breakage_in(posterior, gap);
    for (guint position = gap->from + 1; position < gap->to; position++)
        if (chance_to_build(posterior, breakage, position) > 0)
            return false;
    return true;
}

/* A commit with the probability that the step is at or before it. */
typedef struct {
    guint position;
    double below;
    double chance; /* that it works */
} Cut;

/* The untried commit that best halves the probability and is likely to build. */
static Cut best_new_cut(const Posterior *posterior)
{
    Cut best = {0};
    double below = 0, best_worth = 0;
    for (guint i = 0; i < posterior->gaps->len; i++) {
        const Gap *gap = posterior_gap(posterior, i);
        Breakage breakage = breakage_in(posterior, gap);
        for (guint position = gap->from + 1; position < gap->to; position++) {
            Cut cut = {position,
                       below + gap->probability * (position - gap->from) / (gap->to - gap->from),
                       chance_to_build(posterior, breakage, position)};
            double worth = cut.chance * cut.below * (1 - cut.below);
            if (worth > best_worth) {
                best = cut;
                best_worth = worth;
            }
        }
        below += gap->probability;
    }
    return best;
}

/* Nats a second from pairing two cuts, for the best number of blocks to give them. */
static double information_rate(const Posterior *posterior, const Trials *trials, Cut before,
                               Cut after)
{
    const Candidate *ends[] = {commit_at(posterior, before.position),
                               commit_at(posterior, after.position)};
    bool builds = ends[0]->state == CANDIDATE_UNTRIED || ends[1]->state == CANDIDATE_UNTRIED;
    const Match *match = builds ? NULL : trials_match(trials, ends[0], ends[1]);
    double known = match ? pow(match->effect.error, -2) : 0;
    double jitter = pow(JITTER * posterior->change, 2), noise = pow(1.2 * trials->noise, 2);
    double overhead_s = builds ? trials->build_s / (before.chance * after.chance) : 0, best = 0;
    for (guint blocks = match ? 1 : 2; blocks <= (builds ? 64 : 2); blocks *= 2) {
        double gained = 1 / (jitter + 1 / (known + blocks / noise)) - 1 / (jitter + 1 / known);
        double nats =
            information_gain(after.below - before.below, fabs(posterior->change) * sqrt(gained));
        best = fmax(best, nats / (overhead_s + blocks * fmax(trials->block_s, 1e-6)));
    }
    return best;
}

static GArray *list_cuts(const Posterior *posterior)
{
    GArray *cuts = g_array_new(false, false, sizeof(Cut));
    Cut fresh = best_new_cut(posterior), cut = {posterior_gap(posterior, 0)->from, 0, 1};
    g_array_append_val(cuts, cut);
    for (guint i = 0; i < posterior->gaps->len; i++) {
        const Gap *gap = posterior_gap(posterior, i);
        if (fresh.chance > 0 && fresh.position > gap->from && fresh.position < gap->to)
            g_array_append_val(cuts, fresh);
        cut = (Cut){gap->to, cut.below + gap->probability, 1};
        g_array_append_val(cuts, cut);
    }
    return cuts;
}

Probe posterior_next_probe(const Posterior *posterior, const Trials *trials)
{
    g_autoptr(GArray) list = list_cuts(posterior);
    const Cut *cuts = (Cut *)list->data;
    const Gap *likeliest = posterior_gap(posterior, posterior->likeliest);
    Probe best = {likeliest->from, likeliest->to};
    double best_rate = 0;
    for (guint i = 0; i < list->len; i++) {
        for (guint j = i + 1; j < list->len; j++) {
            double rate = information_rate(posterior, trials, cuts[i], cuts[j]);
            if (rate > best_rate) {
                best = (Probe){cuts[i].position, cuts[j].position};
                best_rate = rate;
            }
        }
    }
    return best;
}
