/* Shared by the files that implement trials.h. */
#pragma once

#include "study/trials.h"

/* The spread of a pair that is assumed before any is seen. */
#define TRIALS_FIRST_NOISE 0.05

Match *trials_ensure_match(Trials *trials, Candidate *before, Candidate *after);

/* Learns from the one block that `block` holds. */
void trials_absorb(Trials *trials, Match *match, const Dataset *block);

/* Adds the runs of `from`, from index `first` on, as further pairs and blocks of `to`. */
void dataset_extend(Dataset *to, const Dataset *from, guint first);

void trials_log_block(Trials *trials, const Match *match, const Dataset *block, bool of_test);
void trials_log_candidate(Trials *trials, const Candidate *candidate);

/* A Sampler for one block. A block may hold many pairs, so before each run it logs those that
 * `runs` has gained, as drafts that the block's own record supersedes. */
typedef struct {
    Sampler sampler, *inner;
    const Trials *trials;
    const Match *match;
    const Dataset *runs;
    guint logged;
    bool of_test;
} Scribe;

Scribe trials_scribe(const Trials *trials, const Match *match, Sampler *inner, const Dataset *runs,
                     bool of_test);

/* Absorbs and logs the runs from index `first` on, which are one block and took `seconds`. */
void trials_record(Trials *trials, Match *match, const Dataset *runs, guint first, bool of_test,
                   double seconds);

/* Makes the two runnable. A candidate known only from the journal has no Subject yet. */
bool trials_ready(Trials *trials, const Match *match, GError **error);

void trials_switch_to_means(Trials *trials, const Match *witness);
