#include "study/curve.h"

#include "measure/judge.h"
#include "stats/summary.h"
#include <math.h>

Curve *curve_new(guint side, const char *label)
{
    Curve *curve = g_new(Curve, 1);
    *curve = (Curve){NULL, g_strdup(label), side, laps_new(),
                     g_array_new(false, false, sizeof(guint64))};
    return curve;
}

void curve_free(Curve *curve)
{
    g_free(curve->name);
    g_free(curve->label);
    g_ptr_array_unref(curve->laps);
    g_array_unref(curve->keys);
    steadiness_free(curve->steadiness);
    g_clear_pointer(&curve->methods, g_ptr_array_unref);
    g_free(curve);
}

void curve_add(Curve *curve, Lap *lap, guint64 key)
{
    g_ptr_array_add(curve->laps, lap);
    g_array_append_val(curve->keys, key);
}

Times lap_times(const Lap *lap)
{
    return times_of(lap->seconds);
}

void curve_classify(Curve *curve)
{
    if (curve->steadiness && curve->steadiness->courses->len == curve->laps->len)
        return;
    g_autofree Times *processes = g_new(Times, curve->laps->len);
    for (guint p = 0; p < curve->laps->len; p++)
        processes[p] = lap_times(curve->laps->pdata[p]);
    steadiness_free(curve->steadiness);
    curve->steadiness = steadiness_of(processes, curve->laps->len);
}

Times curve_typical(const Curve *curve)
{
    return times_of(curve->steadiness->typical);
}

const Course *curve_course(const Curve *curve, guint process)
{
    return &g_array_index(curve->steadiness->courses, Course, process);
}

double curve_elapsed_s(const Curve *curve, guint iterations)
{
    g_autofree double *sums = g_new0(double, curve->laps->len);
    for (guint p = 0; p < curve->laps->len; p++) {
        const GArray *details = ((const Lap *)curve->laps->pdata[p])->details;
        for (guint i = 0; i < MIN(iterations, details->len); i++)
            sums[p] += g_array_index(details, Iteration, i).span_s;
    }
    return median_of(sums, curve->laps->len);
}

double curve_excess_s(const Curve *curve, guint from, guint to)
{
    Times part = times_slice(curve_typical(curve), from, to);
    return times_sum(part) - part.count * curve->steadiness->side.level;
}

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
    bool together = common + 3 <= MIN(pair.all[0].count, pair.all[1].count);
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
            g_array_append_val(pairs, pair);
        }
        at[0] += a <= b;
        at[1] += b <= a;
    }
    return pairs;
}

/* On the mean of the first `head` iterations, or of the steady ones if `head` is 0. */
static Verdict judge_pairs(const Contrast *contrast, const GArray *pairs, guint head,
                           const Policy *policy)
{
    g_autofree double *before = g_new(double, pairs->len + 1),
                      *after = g_new(double, pairs->len + 1);
    guint count = 0;
    for (guint p = 0; p < pairs->len; p++) {
        const Pair *pair = &g_array_index(pairs, Pair, p);
        guint end = MIN(head, MIN(pair->all[0].count, pair->all[1].count));
        double means[2];
        for (guint i = 0; i < 2; i++) {
            Times part = head ? times_slice(pair->all[i], 0, end) : pair->steady[i];
            means[i] = times_sum(part) / part.count;
        }
        before[count] = means[0];
        after[count] = means[1];
        count += !isnan(means[0] + means[1]);
    }
    return judge_evidence(&(Evidence){before, after, count, count, contrast->allowance}, policy);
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
        judge_pairs(contrast, pairs, worst_at, policy).word !=
            (winner ? VERDICT_SLOWER : VERDICT_FASTER))
        return;
    contrast->overtaken_at = deficit < 0 ? behind_until + 1 : length + floor(deficit / gain) + 1;
}

void contrast_judge(Contrast *contrast, const Policy *policy)
{
    const Steadiness *before = contrast->curves[0]->steadiness;
    const Steadiness *after = contrast->curves[1]->steadiness;
    contrast->early_end = MAX(before->side.steady_from, after->side.steady_from);
    g_autoptr(GArray) pairs = pairs_of(contrast);
    contrast->steady = judge_pairs(contrast, pairs, 0, policy);
    contrast->early = contrast->steady;
    if (contrast->early_end > 0)
        contrast->early = judge_pairs(contrast, pairs, contrast->early_end, policy);
    /* More processes cannot show a steady state that lies beyond their last iteration. */
    if (before->still_changing || after->still_changing)
        contrast->steady =
            (Verdict){VERDICT_INCONCLUSIVE, contrast->steady.ratio, 0, INFINITY, pairs->len,
                      pairs->len,           .settled = true};
    contrast->spread = ratio_spread(pairs, policy->threshold);
    find_overtaking(contrast, pairs, policy);
}
