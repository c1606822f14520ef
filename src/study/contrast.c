#include "study/contrast.h"

#include "measure/judge.h"
#include "study/hot_methods.h"
#include "study/unpaired.h"

#include <math.h>

enum { LEAST_STEADY_ITERATIONS = 3 };

double contrast_excess_s(const Contrast *contrast)
{
    double excess[2];
    for (guint i = 0; i < 2; i++) {
        const Curve *curve = contrast->curves[i];
        excess[i] = curve_excess_s(curve, 0, curve->steadiness->side.steady_from);
    }
    return excess[1] - excess[0];
}

/* Two processes that ran back to back, or two labels of one process. */
typedef struct {
    Times all[2], steady[2];
    guint run;
} Pair;

/* The steady parts start together, so that both cover the same work, unless one is too short. */
static Pair pair_of(const Contrast *contrast, const guint processes[2])
{
    Pair pair;
    guint own[2], common = contrast->early_end;
    for (guint i = 0; i < 2; i++) {
        pair.all[i] = lap_times(contrast->curves[i]->laps->pdata[processes[i]]);
        own[i] = curve_course(contrast->curves[i], processes[i])->steady_from;
        common = MAX(common, own[i]);
    }
    bool together = common + LEAST_STEADY_ITERATIONS <= MIN(pair.all[0].count, pair.all[1].count);
    for (guint i = 0; i < 2; i++)
        pair.steady[i] = times_slice(pair.all[i], together ? common : own[i], G_MAXUINT);
    return pair;
}

static GArray *pairs_of(const Contrast *contrast)
{
    GArray *pairs = g_array_new(false, false, sizeof(Pair));
    const GArray *left = contrast->curves[0]->keys, *right = contrast->curves[1]->keys;
    for (guint at[2] = {0, 0}; at[0] < left->len && at[1] < right->len;) {
        guint64 a = g_array_index(left, guint64, at[0]), b = g_array_index(right, guint64, at[1]);
        if (a == b) {
            Pair pair = pair_of(contrast, at);
            pair.run = a >> 32;
            g_array_append_val(pairs, pair);
        }
        at[0] += a <= b;
        at[1] += b <= a;
    }
    return pairs;
}

static double mean_of(Times times)
{
    return times_sum(times) / times.count;
}

/* The forks of one run follow each other, and so share whatever the machine did then. They count
 * as one. */
static Verdict judge_pairs(const Contrast *contrast, const GArray *pairs, guint head,
                           const Policy *policy)
{
    g_autofree double *before = g_new0(double, pairs->len + 1),
                      *after = g_new0(double, pairs->len + 1);
    Evidence evidence = {before, after, .allowance = contrast->allowance};
    for (guint p = 0, run = 0, forks = 0; p < pairs->len; p++) {
        const Pair *pair = &g_array_index(pairs, Pair, p);
        guint end = MIN(head, MIN(pair->all[0].count, pair->all[1].count));
        double means[2];
        for (guint i = 0; i < 2; i++)
            means[i] = mean_of(head ? times_slice(pair->all[i], 0, end) : pair->steady[i]);
        if (isnan(means[0] + means[1]))
            continue;
        forks = pair->run == run ? forks + 1 : 1;
        run = pair->run;
        evidence.count += forks == 1;
        evidence.pairs++;
        guint last = evidence.count - 1;
        before[last] += (means[0] - before[last]) / forks;
        after[last] += (means[1] - after[last]) / forks;
    }
    return judge_evidence(&evidence, policy);
}

/* Recordings are judged as `report` judges them, from the mean of each process. */
static Verdict judge_recordings(const Contrast *contrast, guint head, const Policy *policy)
{
    g_autoptr(BenchmarkSet) set = benchmark_set_new();
    const Curve *const *curves = contrast->curves;
    guint end = MIN(head, MIN(curve_typical(curves[0]).count, curve_typical(curves[1]).count));
    for (guint i = 0; i < 2; i++) {
        Benchmark *means = benchmark_set_add(set, "means", NULL, measure_from_unit("s"));
        for (guint p = 0; p < curves[i]->laps->len; p++) {
            Times times = lap_times(curves[i]->laps->pdata[p]);
            guint from = MAX(contrast->early_end, curve_course(curves[i], p)->steady_from);
            benchmark_add(means, mean_of(head ? times_slice(times, 0, end)
                                              : times_slice(times, from, G_MAXUINT)));
            benchmark_end_process(means);
        }
    }
    benchmark_set_finish(set);
    if (set->benchmarks->len < 2)
        return judge_evidence(&(Evidence){0}, policy);
    bool few = MIN(curves[0]->laps->len, curves[1]->laps->len) < CONTRAST_FEW_PROCESSES;
    return judge_unpaired(set->benchmarks->pdata[0], set->benchmarks->pdata[1], policy,
                          fmax(contrast->drift, few ? CONTRAST_ASSUMED_LUCK : 0));
}

/* On the mean of the first `head` iterations, or of the steady ones if `head` is 0. */
static Verdict judge_part(const Contrast *contrast, const GArray *pairs, guint head,
                          const Policy *policy)
{
    Verdict verdict = contrast->unpaired ? judge_recordings(contrast, head, policy)
                                         : judge_pairs(contrast, pairs, head, policy);
    verdict.low /= 1 + contrast->rounding;
    verdict.high *= 1 + contrast->rounding;
    verdict.word = verdict_word_for(verdict.ratio, verdict.low, verdict.high, policy->threshold);
    if (verdict.word != VERDICT_SAME)
        verdict.notes &= ~VERDICT_FEW_PAIRS;
    return verdict;
}

static Spread ratio_spread(const GArray *pairs, double threshold)
{
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autofree Times *ratios = g_new(Times, pairs->len + 1);
    for (guint p = 0; p < pairs->len; p++) {
        const Times *steady = g_array_index(pairs, Pair, p).steady;
        guint length = MIN(steady[0].count, steady[1].count), count = 0;
        double *values = g_new(double, length + 1);
        for (guint i = 0; i < length; i++)
            if (steady[0].values[i] > 0)
                values[count++] = steady[1].values[i] / steady[0].values[i];
        g_ptr_array_add(owned, values);
        ratios[p] = (Times){values, count};
    }
    return spread_of(ratios, pairs->len, threshold);
}

/* Follows the winner's deficit, and goes on at the steady times if the run ends before it is made
 * up. A lead that the processes do not confirm is noise, and is not overtaken. */
static void find_overtaking(Contrast *contrast, const GArray *pairs, const Policy *policy)
{
    bool by_steady = verdict_differs(&contrast->steady);
    const Verdict *last = by_steady ? &contrast->steady : &contrast->early;
    contrast->overtaken_at = 0;
    if (!verdict_differs(last))
        return;
    guint winner = contrast->winner = last->word == VERDICT_FASTER, worst_at = 0, behind_until = 0;
    const Curve *fast = contrast->curves[winner], *slow = contrast->curves[!winner];
    Times own = curve_typical(fast), other = curve_typical(slow);
    guint length = MIN(own.count, other.count);
    double deficit = 0, worst = 0;
    for (guint i = 0; i < length; i++) {
        deficit += own.values[i] - other.values[i];
        behind_until = deficit >= 0 ? i + 1 : behind_until;
        worst_at = deficit > worst ? i + 1 : worst_at;
        worst = fmax(worst, deficit);
    }
    double gain = slow->steadiness->side.level - fast->steadiness->side.level;
    if (!worst_at || (deficit >= 0 && !(by_steady && gain > 0)) ||
        judge_part(contrast, pairs, worst_at, policy).word !=
            (winner ? VERDICT_SLOWER : VERDICT_FASTER))
        return;
    contrast->overtaken_at = deficit < 0 ? behind_until + 1 : length + floor(deficit / gain) + 1;
}

static Cut cut_of(const Curve *curve, guint early_end)
{
    const HotMethod *method = curve_late_method(curve);
    if (curve->steadiness->still_changing)
        return CUT_STILL_CHANGING;
    if (curve_typical(curve).count < early_end + LEAST_STEADY_ITERATIONS)
        return CUT_ENDS_FIRST;
    return method && method->promotion_by > 0 ? CUT_EARLY_TIER : CUT_NONE;
}

/* Without a steady state, every iteration is early. */
static void find_cut(Contrast *contrast)
{
    Cut cuts[] = {cut_of(contrast->curves[0], contrast->early_end),
                  cut_of(contrast->curves[1], contrast->early_end)};
    contrast->cut_curve = !cuts[0] || (cuts[1] && cuts[1] <= cuts[0]);
    contrast->cut = cuts[contrast->cut_curve];
    if (contrast->cut)
        contrast->early_end =
            MIN(curve_typical(contrast->curves[0]).count, curve_typical(contrast->curves[1]).count);
}

void contrast_judge(Contrast *contrast, const Policy *policy)
{
    const Curve *const *curves = contrast->curves;
    contrast->early_end =
        MAX(curves[0]->steadiness->side.steady_from, curves[1]->steadiness->side.steady_from);
    find_cut(contrast);
    contrast->rounding = curve_rounding(curves[0]) + curve_rounding(curves[1]);
    g_autoptr(GArray) pairs = pairs_of(contrast);
    contrast->early = contrast->steady = judge_part(contrast, pairs, 0, policy);
    if (contrast->early_end > 0)
        contrast->early = judge_part(contrast, pairs, contrast->early_end, policy);
    if (contrast->cut)
        contrast->steady = (Verdict){
            VERDICT_INCONCLUSIVE, NAN, 0, INFINITY, contrast->early.samples, contrast->early.pairs,
            .settled = true};
    if (!contrast->unpaired)
        contrast->spread = ratio_spread(pairs, policy->threshold);
    find_overtaking(contrast, pairs, policy);
}
