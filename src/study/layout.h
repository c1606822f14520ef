/* Separates a change from the luck of its layout, by measuring both sides in many layouts.
 * Curtsinger and Berger, "Stabilizer: statistically sound performance evaluation", ASPLOS 2013. */
#pragma once

#include "study/compare.h"

/* Standard deviations of one run, as fractions of its time. 0 if too small to tell from the rest,
 * and NaN where not measured: without `placement`, that is part of `noise`. */
typedef struct {
    double layout, placement, noise;
} LayoutSpread;

typedef struct {
    guint32 seed;    /* 0 if none was picked */
    Verdict verdict; /* against NEW as built, on fresh runs */
    char *options;   /* for the link */
} BestLayout;

typedef struct {
    Metric metric;
    char *labels[2];
    char *name;       /* of the comparison */
    bool forced;      /* the number of layouts was given */
    char *obstacle;   /* why layouts were not varied; if set, nothing below is */
    GPtrArray *notes; /* of text */
    Verdict as_built; /* narrowed by the runs that were made among the variants */
    Verdict across;   /* averaged over layouts; `samples` counts them */
    StopReason stop;
    bool layout_matters; /* the two verdicts are shown to differ */
    /* The parts of the as-built difference that were shown to have each cause, or 0. */
    double code_share, layout_share;
    LayoutSpread spread;
    GArray *seeds;
    GArray *values[2];        /* each side's mean in each layout, with drift taken out */
    double as_built_value[2]; /* on the same scale */
    guint functions, moved;   /* of NEW, in a variant that was checked */
    BestLayout best;
} LayoutStudy;

/* Studies `side` of a finished Comparison against its first; their files are as built again on
 * return. With `layouts` 0, layouts are added until the question is decided or the time is up.
 * Sides that cannot be relinked, or were not built, are no error: see `obstacle`. Nor is Ctrl-C. */
LayoutStudy *layout_study_run(const Comparison *as_built, guint side, guint layouts);

LayoutStudy *layout_study_new(const Comparison *as_built, guint side);
void layout_study_free(LayoutStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LayoutStudy, layout_study_free)
