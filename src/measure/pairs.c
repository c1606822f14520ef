#include "measure/pairs.h"

#include <math.h>

typedef struct {
    guint count;
    guint32 *order;
    LaunchResult *results; /* in the order run */
} Pair;

static void pair_clear(Pair *pair)
{
    for (guint i = 0; i < pair->count; i++)
        launch_result_clear(&pair->results[i]);
    g_free(pair->results);
    g_free(pair->order);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pair, pair_clear)

static guint32 draw_nonzero(gsl_rng *rng)
{
    return 1 + gsl_rng_uniform_int(rng, G_MAXINT32);
}

/* Two pairs in random order, then the same two reversed. Going first may be an advantage, and a
 * machine may drift; neither can then favour a side, even by a run of luck. Reversing the very
 * next pair would let one burst of noise strike the same side in both. */
static void choose_order(const Lab *lab, const Dataset *dataset, Pair *pair)
{
    bool reversed = dataset_pairs(dataset) % 4 >= 2;
    guint model_end = dataset->observations->len - pair->count;
    for (guint i = 0; i < pair->count; i++)
        pair->order[i] = reversed ? dataset_at(dataset, model_end - 1 - i)->side : i;
    if (!reversed)
        gsl_ran_shuffle(lab->rng, pair->order, pair->count, sizeof *pair->order);
}

/* A run that Ctrl-Z cut into is made again. */
static bool run_side(const Lab *lab, Subject *subject, const Conditions *conditions,
                     LaunchResult *result, GError **error)
{
    do {
        launch_result_clear(result);
        if (!lab->sampler->run(lab->sampler, subject, conditions, result, error))
            return false;
    } while (result->suspended);
    return true;
}

/* Taking a kind of stolen time out of one side and not the other would favour it. */
static void correct_all_or_none(Pair *pair)
{
    bool known = true, none_slept = true;
    for (guint i = 0; i < pair->count; i++) {
        known &= !isnan(pair->results[i].observation.stolen_s);
        none_slept &= !isnan(pair->results[i].unqueued_s);
    }
    for (guint i = 0; i < pair->count; i++) {
        LaunchResult *result = &pair->results[i];
        if (!known)
            result->observation.stolen_s = 0;
        else if (!none_slept && !isnan(result->unqueued_s))
            result->observation.stolen_s -= result->unqueued_s;
    }
}

static bool record_pair(Pair *pair, guint block, Schedule *schedule, Dataset *dataset,
                        GError **error)
{
    correct_all_or_none(pair);
    for (guint i = 0; i < pair->count; i++) {
        Observation *observation = &pair->results[i].observation;
        observation->side = pair->order[i];
        observation->variant = schedule->variant;
        observation->pair = dataset_pairs(dataset);
        observation->block = block;
        schedule->placement_s += pair->results[i].placement_s;
        if (schedule->reader &&
            !schedule->reader(pair->order[i], &pair->results[i], schedule->reader_data, error))
            return false;
    }
    for (guint i = 0; i < pair->count; i++)
        dataset_add(dataset, &pair->results[i].observation);
    return true;
}

static bool measure_pair(const Lab *lab, const Conditions *conditions, guint block,
                         Schedule *schedule, Dataset *dataset, GError **error)
{
    guint count = dataset->sides;
    g_auto(Pair) pair = {count, g_new(guint32, count), g_new0(LaunchResult, count)};
    choose_order(lab, dataset, &pair);
    for (guint i = 0; i < count; i++)
        if (!run_side(lab, conditions->sides[pair.order[i]], conditions, &pair.results[i], error))
            return false;
    return record_pair(&pair, block, schedule, dataset, error);
}

bool pairs_measure_block(const Lab *lab, Subject *const *subjects, Schedule *schedule,
                         Dataset *dataset, GError **error)
{
    Conditions conditions = {
        .placement = schedule->as_they_lie ? 0 : draw_nonzero(lab->rng),
        .capture = schedule->reader,
        .runner = schedule->runner,
        .runner_data = schedule->runner_data,
        .sides = subjects,
        .side_count = dataset->sides,
    };
    guint block = dataset_blocks(dataset);
    schedule->placement_s = 0;
    for (guint i = 0; i < MAX(1, schedule->block_pairs); i++) {
        conditions.offset_seed = draw_nonzero(lab->rng);
        if (!measure_pair(lab, &conditions, block, schedule, dataset, error))
            return false;
    }
    return true;
}
