/* Finds the one step that makes two commits differ, or finds that it is not one step. */
#pragma once

#include "study/posterior.h"

typedef enum {
    LOCATED_STEP,    /* confirmed between `place.from` and `place.to` */
    LOCATED_SEVERAL, /* the commit at `place.to` is like neither end */
    LOCATED_NOTHING, /* further pairs took the difference away */
    LOCATED_VAGUELY, /* time or patience ran out, and `place` is where it probably is */
} LocatedKind;

typedef struct {
    LocatedKind kind;
    Gap place;
    const Comparison *test; /* of a step */
} Located;

/* Sees the posterior before each measurement, and NULL once the search has moved on. */
typedef struct {
    void (*show)(const Posterior *posterior, void *data);
    void *data;
} Watcher;

/* line[from] and line[to] work, and have been found to differ. */
bool locate_step(Trials *trials, const GPtrArray *line, guint from, guint to, Watcher watcher,
                 Located *located, GError **error);
