/* Measures sides against the first until the Policy is met. */
#pragma once

#include "measure/pairs.h"

typedef enum { STOP_NOT_YET, STOP_SETTLED, STOP_TIME, STOP_RUNS, STOP_INTERRUPTED } StopReason;

typedef struct {
    Lab lab;
    GPtrArray *subjects;
    Schedule schedule;
    Dataset *dataset;
    Dataset *first_runs; /* the warm-up, which is not judged */
    Verdict *verdicts;   /* [side], against side 0; [0] is unused */
    StopReason stop;
    double elapsed_s; /* spent in this Comparison alone */
    guint judged_blocks;
    GArray *history; /* of Verdict: what verdicts[1] was after each look */
} Comparison;

/* Copies the Lab and takes its own references to the Subjects. Runs nothing. */
Comparison *comparison_new(const Lab *lab, Subject *const *subjects, guint count);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)

/* Measures one more block, after the warm-up if it is the first, and updates `verdicts` and
 * `stop`. It may be called again after a stop. Ctrl-C is no error: it gives STOP_INTERRUPTED. */
bool comparison_step(Comparison *comparison, GError **error);

/* Brings `verdicts` up to date. Between looks they may lag a little behind the dataset. */
void comparison_judge(Comparison *comparison);

/* Steps until there is a reason to stop. */
bool comparison_run(Comparison *comparison, GError **error);

/* comparison_new() and comparison_run() for two sides. */
Comparison *compare_two(const Lab *lab, Subject *before, Subject *after, GError **error);
