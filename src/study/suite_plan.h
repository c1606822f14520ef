/* From a suite's file and its two sides to entries that are ready to run. */
#pragma once

#include "study/suite.h"
#include "study/suite_file.h"

typedef struct {
    const SuiteFile *file;
    const GPtrArray *recipes; /* the two sides, with the file's [suite] section filled in */
    const Lab *lab;
    const char *scratch; /* a private folder, for harnesses' results */
    bool harnesses;      /* entries are harnesses unless they say otherwise */
    bool remote, lockstep;
} SuitePlan;

/* Finds the faults of every entry, and runs nothing. */
bool suite_plan_check(const SuitePlan *plan, GError **error);

/* Builds, sets up, measures and cleans up. It fails for a build and for the commands of the whole
 * suite; an entry keeps its own error. `suite` has results if its `card` is set. */
bool suite_plan_run(const SuitePlan *plan, Suite *suite, GError **error);
