/* The search of one line of history. Positions count from its oldest commit. */
#pragma once

#include "study/bisect.h"

enum { BROKEN_TRIES = 4 }; /* neighbours to try in place of a commit that does not build */

typedef struct {
    Bisection *bisection;
    Trials *trials;
    const GPtrArray *line;
    GArray *shifts; /* what it has found */
    double largest; /* the size of change that led to this line */
} Walk;

/* Whether two commits that work differ. */
bool walk_differ(Walk *walk, guint from, guint to, bool *answer, GError **error);

/* Finds the changes between two commits that differ. */
bool walk_resolve(Walk *walk, guint from, guint to, GError **error);

/* Looks between equal ends for a change that was undone. */
bool walk_survey(Walk *walk, guint from, guint to, GError **error);
