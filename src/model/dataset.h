/* Observations in time order. */
#pragma once

#include "model/metric.h"

/* One process. */
typedef struct {
    guint32 side;
    guint32 variant;      /* the layout; 0 as built */
    guint32 pair;         /* runs made back to back, one for each side */
    guint32 block;        /* the independent unit: pairs that share a placement or a layout */
    int exit_code;        /* 128 plus the signal if killed */
    guint32 leftovers;    /* processes that outlived it and had to be killed */
    bool stale_placement; /* code of its own could not be given fresh memory */
    double stolen_s;      /* wall time that provably went to other programs, or NaN */
    double values[METRIC_COUNT]; /* in seconds, bytes or counts; NaN where unavailable */
} Observation;

typedef struct {
    guint sides;
    GArray *observations; /* each block is contiguous */
} Dataset;

/* An Observation with every metric unavailable. */
Observation observation_blank(void);

/* The value that verdicts rest on: wall time goes without what was stolen. */
double observation_judged_value(const Observation *observation, Metric metric);

Dataset *dataset_new(guint sides);
void dataset_free(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

void dataset_add(Dataset *dataset, const Observation *observation);
const Observation *dataset_at(const Dataset *dataset, guint index);
guint dataset_pairs(const Dataset *dataset);
guint dataset_blocks(const Dataset *dataset);

/* One side's values as measured, one double for each run. */
GArray *dataset_values(const Dataset *dataset, guint side, Metric metric);

/* One side's mean judged value in each block. */
GArray *dataset_block_means(const Dataset *dataset, guint side, Metric metric);
/* The same with stolen time left in. */
GArray *dataset_raw_block_means(const Dataset *dataset, guint side, Metric metric);

/* The mean of one side's values as measured. */
double dataset_mean(const Dataset *dataset, guint side, Metric metric);
