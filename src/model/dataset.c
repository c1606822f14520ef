#include "model/dataset.h"

#include <math.h>

Observation observation_blank(void)
{
    Observation observation = {0};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        observation.values[metric] = NAN;
    return observation;
}

double observation_judged_value(const Observation *observation, Metric metric)
{
    bool corrected = metric == METRIC_WALL && observation->stolen_s > 0;
    return observation->values[metric] - (corrected ? observation->stolen_s : 0);
}

Dataset *dataset_new(guint sides)
{
    Dataset *dataset = g_new(Dataset, 1);
    *dataset = (Dataset){sides, g_array_new(false, false, sizeof(Observation))};
    return dataset;
}

void dataset_free(Dataset *dataset)
{
    if (dataset)
        g_array_unref(dataset->observations);
    g_free(dataset);
}

void dataset_add(Dataset *dataset, const Observation *observation)
{
    g_array_append_vals(dataset->observations, observation, 1);
}

const Observation *dataset_at(const Dataset *dataset, guint index)
{
    return &g_array_index(dataset->observations, Observation, index);
}

guint dataset_pairs(const Dataset *dataset)
{
    return dataset->observations->len / dataset->sides;
}

guint dataset_blocks(const Dataset *dataset)
{
    guint count = dataset->observations->len;
    return count ? dataset_at(dataset, count - 1)->block + 1 : 0;
}

GArray *dataset_values(const Dataset *dataset, guint side, Metric metric)
{
    GArray *values = g_array_sized_new(false, false, sizeof(double), dataset_pairs(dataset));
    for (guint i = 0; i < dataset->observations->len; i++)
        if (dataset_at(dataset, i)->side == side)
            g_array_append_val(values, dataset_at(dataset, i)->values[metric]);
    return values;
}

static GArray *block_means(const Dataset *dataset, guint side, Metric metric, bool raw)
{
    GArray *means = g_array_sized_new(false, false, sizeof(double), dataset_blocks(dataset));
    guint total = dataset->observations->len, runs = 0;
    double sum = 0;
    for (guint i = 0; i < total; i++) {
        const Observation *observation = dataset_at(dataset, i);
        if (observation->side == side) {
            sum +=
                raw ? observation->values[metric] : observation_judged_value(observation, metric);
            runs++;
        }
        if (runs && (i + 1 == total || dataset_at(dataset, i + 1)->block != observation->block)) {
            double mean = sum / runs;
            g_array_append_val(means, mean);
            sum = runs = 0;
        }
    }
    return means;
}

GArray *dataset_block_means(const Dataset *dataset, guint side, Metric metric)
{
    return block_means(dataset, side, metric, false);
}

GArray *dataset_raw_block_means(const Dataset *dataset, guint side, Metric metric)
{
    return block_means(dataset, side, metric, true);
}

double dataset_mean(const Dataset *dataset, guint side, Metric metric)
{
    double sum = 0;
    for (guint i = 0; i < dataset->observations->len; i++)
        if (dataset_at(dataset, i)->side == side)
            sum += dataset_at(dataset, i)->values[metric];
    return sum / dataset_pairs(dataset);
}
