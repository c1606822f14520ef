/* Many comparisons under one error rate, with the time spent on those still undecided. */
#pragma once

#include "study/compare.h"
#include "study/harness.h"
#include "study/scorecard.h"

/* A command that we time, or a harness that reports many benchmarks. Owns its members. */
typedef struct {
    char *name; /* may be "" for a lone harness */
    GPtrArray *subjects;
    Policy policy; /* its alpha is the whole suite's */
    bool is_harness;
    HarnessOutput output;

    Comparison *comparison; /* one of these two, once it has run */
    Harness *harness;
    double elapsed_s;
    bool finished, cleared;
    GError *failure;
} SuiteEntry;

typedef struct {
    GPtrArray *entries;
    double total_time_s;   /* the minimum number of pairs runs regardless */
    bool regressions_only; /* a benchmark may stop once it is cleared; see clearance.h */

    guint family; /* the benchmarks that share the error rate */
    double elapsed_s;
    bool out_of_time;
    BenchmarkSet *sets[2]; /* what was measured, one value for each process */
    Scorecard *card;
} Suite;

Suite *suite_new(double total_time_s);
void suite_free(Suite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Suite, suite_free)

/* The caller puts two Subjects in the entry. */
SuiteEntry *suite_add(Suite *suite, const char *name, const Policy *policy);

/* Measures, and fills `sets` and `card`. An entry that fails keeps its error and does not stop the
 * others; Ctrl-C ends the measuring early. */
void suite_run(Suite *suite, const Lab *lab);

/* Or NULL. */
const GError *suite_first_failure(const Suite *suite);

/* Fills `sets` and `card` from the entries; suite_run() ends with it. */
void suite_collect(Suite *suite);
