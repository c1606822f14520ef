/* Separates a change from the luck of its layout, by measuring both sides in many layouts.
 * Curtsinger and Berger, "Stabilizer: statistically sound performance evaluation", ASPLOS 2013. */
#pragma once

#include "study/compare.h"

/* Standard deviations of one run, as fractions of its time. NaN where not measured. */
typedef struct {
    double layout, placement, noise;
} Spread;

typedef struct {
    guint32 seed;
    Verdict verdict; /* against NEW as built, on fresh runs */
    char *options;   /* for the link; NULL if no layout was picked */
} BestLayout;

typedef struct {
    Metric metric;
    char *labels[2];
    char *obstacle;   /* why layouts were not varied; if set, nothing below is */
    GPtrArray *notes; /* of text: what was left unvaried */
    Verdict as_built;
    Verdict across; /* averaged over layouts; `samples` counts them */
    StopReason stop;
    /* The parts of the as-built difference that were shown to have each cause, or 0. */
    double code_share, layout_share;
    Spread spread;
    GArray *values[2];        /* each side's time in each layout, with drift taken out */
    double as_built_value[2]; /* on the same scale */
    guint functions, moved;   /* of NEW, in a variant that was checked */
    BestLayout best;
} LayoutStudy;

/* `as_built` is a finished Comparison of two built Subjects, whose files are as built again on
 * return. With `layouts` 0, layouts are added until the question is decided or the time is up.
 * Sides that cannot be relinked, or were not built, are no error: see `obstacle`. Nor is Ctrl-C. */
LayoutStudy *layout_study_run(const Comparison *as_built, guint side, guint layouts,
                              GError **error);
void layout_study_free(LayoutStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LayoutStudy, layout_study_free)
