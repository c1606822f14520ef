/* From the counted edges of a function to all of them. GCC counts only the edges off a spanning
 * tree; the rest follow because what enters a block leaves it (Knuth and Stevenson 1973). */
#pragma once

#include "pgo/gcov.h"

guint32 flow_counted_arcs(const GcovFunction *graph);

/* A count for each of the graph's arcs. NULL unless `counters` are as many as the counted arcs and
 * settle all the others. */
gint64 *flow_solve(const GcovFunction *graph, const Counters *counters);

/* The index of an arc whose count GCC refuses as "corrupted profile info", or -1. */
int flow_impossible_arc(const GcovFunction *graph, const gint64 *flow);

/* The counters that `target` would have recorded for a flow through `graph`. NULL unless the two
 * are the same graph. */
gint64 *flow_recount(const GcovFunction *graph, const gint64 *flow, const GcovFunction *target);
