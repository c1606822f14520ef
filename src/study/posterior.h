/* Where one step lies in a stretch of commits, and what to measure next to find out. */
#pragma once

#include "study/trials.h"

/* The commits after `from` up to `to`, both of which work. Those between are untried or broken,
 * so no pair tells them apart. */
typedef struct {
    guint from, to;
    double probability;
} Gap;

typedef struct {
    const GPtrArray *line; /* of Candidate, oldest first; borrowed */
    GArray *gaps;          /* in order, without holes */
    guint likeliest;       /* of the gaps */
    double change;         /* the log ratio across the stretch */
} Posterior;

/* For a step after line[from] and no later than line[to]. Both must work. */
Posterior *posterior_new(const Trials *trials, const GPtrArray *line, guint from, guint to);
void posterior_free(Posterior *posterior);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Posterior, posterior_free)

const Gap *posterior_gap(const Posterior *posterior, guint index);

/* Whether no build is left that is worth trying inside the gap. */
bool posterior_gap_is_closed(const Posterior *posterior, guint index);

/* The shortest run of gaps, as one, that has at least this probability. */
Gap posterior_interval(const Posterior *posterior, double probability);

/* Positions in the line. One of them may be untried. */
typedef struct {
    guint before, after;
} Probe;

/* The pair that is expected to tell most for each second, its build included. */
Probe posterior_next_probe(const Posterior *posterior, const Trials *trials);
