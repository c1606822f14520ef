/* Users pay for the mean, but the typical pair is known much sooner, because bursts of noise do
 * not move it. So the interval is that of the typical pair, stretched to hold the ratio of the
 * means; once stalls show that the two really differ, the means alone decide. */
#include "measure/judge.h"

#include "stats/sequence.h"
#include <gsl/gsl_statistics.h>
#include <math.h>

/* With this many pairs, a stall in one run of ten goes unseen less than once in a hundred. */
enum { PAIRS_FOR_SAME = 45 };

/* Byte-identical files have measured this far apart, steadily, because of where they lay. */
static const double placement_allowance = 0.12;

/* What the pairs far from the typical one add to the ratio of the means. */
typedef struct {
    double shift, error;
} Tails;

static Tails tails_of(const Evidence *evidence, const double *log_ratios, double centre)
{
    const double far_in_sigmas = 2.5;
    double reach = far_in_sigmas * robust_stddev_of(log_ratios, evidence->count);
    double lowest = exp(centre - reach), highest = exp(centre + reach);
    double sum = 0, squares = 0, total = 0;
    for (guint i = 0; i < evidence->count; i++) {
        double before = evidence->before[i], after = evidence->after[i];
        double excess = after - CLAMP(after, lowest * before, highest * before);
        sum += excess;
        squares += excess * excess;
        total += before;
    }
    return (Tails){sum / total, sqrt(squares) / total};
}

static Interval stretch_to_means(Interval typical, double ratio_of_means, Tails tails)
{
    Interval stretched = {typical.estimate, fmin(typical.low, ratio_of_means),
                          fmax(typical.high, ratio_of_means)};
    /* Stalls seen so far may be commoner than they look. That alone does not put in doubt a
     * direction on which the typical pair and the means agree. */
    if (tails.shift > 0 && stretched.high >= 1)
        stretched.high = fmax(stretched.high, ratio_of_means + tails.error);
    if (tails.shift < 0 && stretched.low <= 1)
        stretched.low = fmax(0, fmin(stretched.low, ratio_of_means - tails.error));
    return stretched;
}

/* NULL unless every value is positive. */
static double *log_ratios_of(const Evidence *evidence)
{
    g_autofree double *log_ratios = g_new(double, evidence->count);
    for (guint i = 0; i < evidence->count; i++) {
        if (!(evidence->before[i] > 0 && evidence->after[i] > 0))
            return NULL;
        log_ratios[i] = log(evidence->after[i] / evidence->before[i]);
    }
    return g_steal_pointer(&log_ratios);
}

static Interval ratio_interval(const Evidence *evidence, const Policy *policy, unsigned *notes)
{
    Interval means =
        sequence_ratio_of_means(evidence->before, evidence->after, evidence->count, policy->alpha);
    g_autofree double *log_ratios = log_ratios_of(evidence);
    if (!log_ratios)
        return means;
    Interval centre = sequence_centre(log_ratios, evidence->count, policy->alpha);
    Interval typical = {exp(centre.estimate), exp(centre.low), exp(centre.high)};
    Tails tails = tails_of(evidence, log_ratios, centre.estimate);
    /* Noise strikes both sides alike. Four or five stalls on one side alone are its own. */
    bool one_sided = fabs(tails.shift) > 2 * tails.error;
    if (one_sided && (means.estimate < typical.low || means.estimate > typical.high)) {
        if (fabs(tails.shift) > policy->threshold / 2)
            *notes |= VERDICT_MEANS_DECIDE;
        return means;
    }
    return stretch_to_means(typical, means.estimate, tails);
}

static bool is_settled(const Verdict *verdict, const Policy *policy)
{
    if (verdict->pairs < policy->min_pairs || verdict->word == VERDICT_INCONCLUSIVE)
        return false;
    if (policy->precision > 0 && (verdict->high - verdict->low) / 2 > policy->precision)
        return false;
    if (verdict->word == VERDICT_SAME)
        return verdict->pairs >= PAIRS_FOR_SAME;
    return !policy->gate || verdict->low > 1 + policy->threshold ||
           verdict->high < 1 - policy->threshold;
}

Verdict judge_evidence(const Evidence *evidence, const Policy *policy)
{
    Verdict verdict = {
        .ratio = NAN,
        .high = INFINITY,
        .samples = evidence->count,
        .pairs = evidence->pairs ? evidence->pairs : evidence->count,
    };
    if (evidence->count == 0)
        return verdict;
    Interval ratio = ratio_interval(evidence, policy, &verdict.notes);
    verdict.ratio = ratio.estimate;
    verdict.low = ratio.low / (1 + evidence->allowance);
    verdict.high = ratio.high * (1 + evidence->allowance);
    verdict.word = verdict_word_for(verdict.ratio, verdict.low, verdict.high, policy->threshold);
    if (verdict.word == VERDICT_SAME && verdict.pairs < PAIRS_FOR_SAME)
        verdict.notes |= VERDICT_FEW_PAIRS;

    bool allowance_dominates = ratio.high / ratio.low - 1 < evidence->allowance / 3;
    verdict.settled =
        is_settled(&verdict, policy) ||
        (allowance_dominates && verdict.pairs >= MAX(PAIRS_FOR_SAME, policy->min_pairs));
    return verdict;
}

/* Placement can only touch the time spent in a program's own code. */
double judge_allowance(const Dataset *dataset, guint side, Metric metric)
{
    if (!metric_info(metric)->feels_placement)
        return 0;
    double stale_user_s = 0, wall_s = 0;
    for (guint i = 0; i < dataset->observations->len; i++) {
        const Observation *run = dataset_at(dataset, i);
        if (run->side != 0 && run->side != side)
            continue;
        wall_s += observation_judged_value(run, metric == METRIC_WALL ? metric : METRIC_CPU);
        stale_user_s += run->stale_placement ? run->values[METRIC_USER] : 0;
    }
    /* One stale side is as bad as two. */
    return stale_user_s > 0 ? placement_allowance * fmin(1, 2 * stale_user_s / wall_s) : 0;
}

static double disagreement(const GArray *before, const GArray *after)
{
    g_autofree double *ratios = g_new(double, before->len);
    for (guint i = 0; i < before->len; i++)
        ratios[i] = log(g_array_index(after, double, i) / g_array_index(before, double, i));
    return gsl_stats_absdev_m(ratios, 1, before->len, median_of(ratios, before->len));
}

static Verdict judge_means(const Dataset *dataset, const GArray *before, const GArray *after,
                           double allowance, const Policy *policy)
{
    /* Bonferroni: each later side is one chance to be wrong. */
    Policy shared = *policy;
    shared.alpha /= dataset->sides - 1;
    Evidence evidence = {(const double *)before->data, (const double *)after->data, before->len,
                         dataset_pairs(dataset), allowance};
    Verdict verdict = judge_evidence(&evidence, &shared);
    if (allowance > policy->threshold / 4)
        verdict.notes |= VERDICT_STALE_PLACEMENT;
    return verdict;
}

Verdict judge_dataset(const Dataset *dataset, guint side, const Policy *policy)
{
    Metric metric = policy->metric;
    double allowance = judge_allowance(dataset, side, metric);
    g_autoptr(GArray) before = dataset_block_means(dataset, 0, metric);
    g_autoptr(GArray) after = dataset_block_means(dataset, side, metric);
    if (metric != METRIC_WALL || before->len < 2)
        return judge_means(dataset, before, after, allowance, policy);

    /* A program that works until a deadline lost nothing when time was stolen from it. It shows:
     * taking that time out then makes the pairs agree far less. */
    g_autoptr(GArray) raw_before = dataset_raw_block_means(dataset, 0, metric);
    g_autoptr(GArray) raw_after = dataset_raw_block_means(dataset, side, metric);
    if (1.5 * disagreement(raw_before, raw_after) < disagreement(before, after))
        return judge_means(dataset, raw_before, raw_after, allowance, policy);
    return judge_means(dataset, before, after, allowance, policy);
}

double judge_effort_left(const Verdict *verdict, const Policy *policy)
{
    if (verdict->settled)
        return verdict->word == VERDICT_INCONCLUSIVE ? INFINITY : 1;
    double distance = fabs(verdict->ratio - 1), reach = (verdict->high - verdict->low) / 2;
    double wanted = distance > policy->threshold && !policy->gate
                        ? distance
                        : fabs(distance - policy->threshold);
    /* While the interval is wide, an estimate that lies on the threshold does so by chance. */
    if (reach > policy->threshold)
        wanted = fmax(wanted, fmin(policy->threshold, reach / 4));
    if (policy->precision > 0)
        wanted = fmin(wanted, policy->precision);
    double for_count = (double)PAIRS_FOR_SAME / MAX(verdict->pairs, 1);
    if (!isfinite(reach))
        return fmax(1.5, for_count);
    return fmax(pow(reach / wanted, 2), fmax(1.2, distance > policy->threshold ? 0 : for_count));
}
