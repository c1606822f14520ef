/* Fair pairs: every side once, in random order, under the same fresh conditions. */
#pragma once

#include "measure/lab.h"

/* Sees each run of a complete pair, in time order, and may change its Observation. */
typedef bool PairReader(guint side, LaunchResult *result, void *data, GError **error);

/* Zero it, set what applies, and keep it from one block to the next. */
typedef struct {
    guint32 variant;    /* recorded in each Observation */
    bool as_they_lie;   /* leave files where they are in memory */
    PairReader *reader; /* if set, output is captured for it */
    void *reader_data;
    Runner *runner; /* see Conditions */
    void *runner_data;
    guint block_pairs;  /* pairs in a block; 0 is 1 */
    double placement_s; /* out: what fresh placement cost in the last block */
} Schedule;

/* Adds one block to `dataset`, from its `sides` Subjects. On failure its whole pairs are kept. */
bool pairs_measure_block(const Lab *lab, Subject *const *subjects, Schedule *schedule,
                         Dataset *dataset, GError **error);
