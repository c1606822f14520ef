/* What the runs in many layouts say about each side by itself. Pure. */
#pragma once

#include "study/layout.h"

/* The layouts of a batch and the sides as built take turns in rounds, so they meet the same
 * drift. Each turn is a block of pairs with a fresh placement. */
typedef struct {
    guint32 seed;
    guint batch;
    Dataset *runs;      /* a block for each round */
    double as_built[2]; /* each side's mean as built, during the batch */
} MeasuredLayout;

/* Components of variance in a randomised block design, by the method of moments
 * (Searle, Casella and McCulloch, "Variance Components", 1992). */
LayoutSpread layout_spread(const MeasuredLayout *layouts, guint count, Metric metric);

/* One side's mean in each layout; sets `as_built` to its mean as built on the same scale. */
GArray *layout_values(const MeasuredLayout *layouts, guint count, guint side, Metric metric,
                      double *as_built);

/* The mean of one side's blocks, from block `first` on. */
double side_mean_from(const Dataset *dataset, guint side, Metric metric, guint first);
