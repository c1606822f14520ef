/* The search under changepoint_segments(). */
#pragma once

#include <glib.h>

/* The piecewise constant fit with the least total of `penalty` for each change and
 * min(z², PARTITION_CLIP²) for each point, where z is its distance from the fit in units of its
 * positive `noise`. Returns where each piece starts, as guint, in order. */
GArray *partition_optimally(const double *values, const double *noise, guint count, double penalty);

#define PARTITION_CLIP 2.5
