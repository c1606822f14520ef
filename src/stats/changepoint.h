/* Where a series moves to another level and stays there. Values must be finite.
 *
 * Noise and tolerances are relative, so the unit does not matter. Spikes are passed over however
 * tall they are: a level needs about 3 points at either end of the series, and about 6 inside it.
 * Check shorter runs at the ends with segment_admits(). Time is close to linear in the length. */
#pragma once

#include "stats/summary.h"
#include <glib.h>
#include <stdbool.h>

typedef struct {
    double tolerance; /* levels closer than this are one level; 0.02 is 2% */
    guint max_burst;  /* an excursion of up to this many points that comes back is noise */
} ChangeRule;

typedef struct {
    guint start, end;       /* the points [start, end) */
    guint earliest, latest; /* the plausible values of `start`, both included */
    double level;           /* the mean of the middle half of the values */
    double noise;           /* a robust standard deviation of one value */
    double error;           /* the standard error of `level`, allowing for autocorrelation */
} Segment;

/* Segments that cover the series, in order; one if it is flat, none if it is empty. */
GArray *changepoint_segments(const double *values, guint count, ChangeRule rule);

/* Describes any non-empty stretch of a series. */
Segment segment_of(const double *values, guint start, guint end);

/* after->level / before->level. Unbounded unless both levels are positive. */
Interval segment_ratio(const Segment *before, const Segment *after, double alpha);

/* Whether `value` is within the tolerance of the level, or within four times the noise. */
bool segment_admits(const Segment *segment, double value, double tolerance);
