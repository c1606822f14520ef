/* From pairs to estimates. Noise comes in phases, so each pair is weighed by the noise of its own
 * time, which the jumps between successive pairs show whatever the candidates are. */
#include "study/trials_private.h"

#include "stats/summary.h"
#include <math.h>

static const double LEAST_NOISE = 0.001;
enum { NEAR_JUMPS = 12, FAR_JUMPS = 100, BLOCKS_TO_SEE_STALLS = 12 };

/* The spread that the `width` jumps around `moment` show. */
static double noise_around(const GArray *jumps, guint moment, guint width)
{
    if (jumps->len < 3)
        return TRIALS_FIRST_NOISE;
    guint count = MIN(jumps->len, width);
    guint first = MIN(moment - MIN(moment, count / 2), jumps->len - count);
    double jump = median_of(&g_array_index(jumps, double, first), count);
    return fmax(LEAST_NOISE, jump / (0.6745 * G_SQRT2));
}

/* A few calm pairs may be luck, so a rise in noise is believed sooner than a fall. */
static double noise_at(const GArray *jumps, guint moment)
{
    return fmax(noise_around(jumps, moment, NEAR_JUMPS),
                0.9 * noise_around(jumps, moment, FAR_JUMPS));
}

static Effect means_effect(const Match *match, double least_noise)
{
    return effect_of_means((double *)match->values[0]->data, (double *)match->values[1]->data,
                           match->log_ratios->len, least_noise);
}

static void estimate(const Trials *trials, Match *match)
{
    match->effect = trials->by_means
                        ? means_effect(match, trials->noise)
                        : effect_typical((double *)match->log_ratios->data,
                                         (double *)match->noises->data, match->log_ratios->len);
}

void trials_switch_to_means(Trials *trials, const Match *witness)
{
    trials->by_means = true;
    trials->noise = means_effect(witness, LEAST_NOISE).error * sqrt(witness->log_ratios->len);
    for (guint i = 0; i < trials->matches->len; i++)
        estimate(trials, trials->matches->pdata[i]);
}

/* Bursts strike both sides alike; only a side's own stalls part the mean from the typical run. */
static bool shows_stalls(const Trials *trials, const Match *match)
{
    if (match->log_ratios->len < BLOCKS_TO_SEE_STALLS)
        return false;
    Effect means = means_effect(match, LEAST_NOISE);
    return fabs(means.change - match->effect.change) >
           fmax(trials->lab.policy.threshold, 3 * hypot(means.error, match->effect.error));
}

static void add_block(Trials *trials, Match *match, const Dataset *block)
{
    Metric metric = trials->lab.policy.metric;
    double values[2];
    for (guint side = 0; side < 2; side++) {
        g_autoptr(GArray) means = dataset_block_means(block, side, metric);
        /* A count may be 0, which has no logarithm. */
        values[side] = fmax(g_array_index(means, double, 0),
                            metric_info(metric)->unit == UNIT_SECONDS ? 1e-6 : 0.5);
        g_array_append_val(match->values[side], values[side]);
    }
    double log_ratio = log(values[1] / values[0]);
    GArray *ratios = match->log_ratios;
    if (ratios->len) {
        double jump = fabs(log_ratio - g_array_index(ratios, double, ratios->len - 1));
        g_array_append_val(trials->jumps, jump);
    }
    g_array_append_val(ratios, log_ratio);
    g_array_append_val(match->moments, trials->jumps->len);
    g_array_set_size(match->noises, ratios->len);
}

/* The noise at the time of the last few pairs is known better as later ones come in. */
static void revise_noises(const Trials *trials, Match *match)
{
    for (guint i = match->noises->len, revised = 0; i-- > 0 && revised < NEAR_JUMPS / 2; revised++)
        g_array_index(match->noises, double, i) =
            noise_at(trials->jumps, g_array_index(match->moments, guint, i));
}

void trials_absorb(Trials *trials, Match *match, const Dataset *block)
{
    add_block(trials, match, block);
    trials->blocks++;
    trials->pairs += dataset_pairs(block);
    if (!trials->by_means) {
        trials->noise = noise_at(trials->jumps, trials->jumps->len);
        revise_noises(trials, match);
    }
    estimate(trials, match);
    if (!trials->by_means && shows_stalls(trials, match))
        trials_switch_to_means(trials, match);
}
