/* Series that go back and forth between two levels, as when a job lands on two kinds of machine. */
#pragma once

#include <glib.h>

typedef struct {
    guint start, end;  /* the points [start, end) */
    double low, high;  /* the two levels */
    double high_share; /* of the points */
    guint switches;
} Flip;

/* Finds such stretches, in order, and scales each so that it has one level. Changes that move both
 * levels are then still there to be found. Levels within `tolerance` of each other are one. */
GArray *flips_flatten(double *values, guint count, double tolerance);
