/* Many benchmarks, each compared between two sides. */
#pragma once

#include "import/benchmark.h"
#include "model/verdict.h"

typedef struct {
    const char *name;
    const Benchmark *before, *after;
    Verdict verdict; /* a ratio above 1 is worse, also for a rate */
    bool cleared;    /* a gate stopped measuring it, since it is no regression */
} Match;

/* Borrows from the BenchmarkSets that it was made from. */
typedef struct {
    const char *labels[2];
    GArray *matches;
    GPtrArray *unmatched[2]; /* the main Benchmarks that only that side has */
} Scorecard;

/* Pairs benchmarks by name and metric, and judges nothing. */
Scorecard *scorecard_match(const BenchmarkSet *before, const BenchmarkSet *after);
void scorecard_free(Scorecard *card);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scorecard, scorecard_free)

/* The comparisons that one file holds: each job, configuration or hyperfine command against the
 * first. Often there are none. */
GPtrArray *scorecards_within(const BenchmarkSet *set);

/* Judges every Match with judge_unpaired(). The confidence holds for all main ones together. */
void scorecards_judge(Scorecard *const *cards, guint count, const Policy *policy, double drift);

Match *scorecard_at(const Scorecard *card, guint index);

/* Whether the Match is of a main metric, which a gate looks at. */
bool match_is_main(const Match *match);

/* The geometric mean of the ratios of the main Matches of `metric`, leaving out those with a zero
 * on either side (Fleming and Wallace 1986). NaN if `count` gets 0. */
double scorecard_geomean(const Scorecard *card, const char *metric, guint *count);
