/* Measures two sides in layouts that someone else makes, and decides what they show. */
#pragma once

#include "study/layout.h"

typedef struct {
    Sampler *sampler; /* runs the variants, and the sides as built */
    /* A new reference to side 0 or 1 in this layout. */
    Subject *(*make)(void *data, guint side, guint32 seed, GError **error);
    void (*drop)(void *data, guint32 seed); /* or NULL */
    void *data;
} LayoutMaker;

/* Fills in the study, as layout_study_run() does, except the best layout's options. */
void layout_trial_run(LayoutStudy *study, const Comparison *as_built, guint side, guint layouts,
                      const LayoutMaker *maker);
