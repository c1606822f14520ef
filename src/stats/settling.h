/* The search for a steady state behind stats/steady.h. */
#pragma once

#include "stats/steady.h"

typedef struct {
    Shape shape;
    guint steady_from;
    guint last_step_from; /* where the last stretch that is not yet steady starts */
    bool still_changing;
} Settling;

/* Looks for changes in `typical`, and keeps those that the processes agree on. */
Settling settling_of(Times typical, const Times *processes, guint count);

/* log(after / before), which stays finite for times that were rounded to zero. */
double log_ratio(double before, double after);
