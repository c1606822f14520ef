/* Another harness, run on both sides in turn. Each process gives one value for each of its
 * benchmarks, so the pairs are as fair as those that we time ourselves. */
#pragma once

#include "import/benchmark.h"
#include "measure/pairs.h"

/* Where a harness leaves its results, and which of them count. Any member may be NULL. */
typedef struct {
    char *path;   /* a file or folder, relative to where it runs; NULL for standard output */
    bool scratch; /* `path` is ours, and goes after each run */
    char *metric;
    char *better; /* "lower" or "higher", for units that do not say */
} HarnessOutput;

/* One metric of one benchmark. */
typedef struct {
    char *name;
    Measure measure;
    bool secondary;
    GArray *values[2]; /* each side's, one for each process */
    Dataset *pairs;    /* the values that have a partner, as costs */
    Verdict verdict;
    bool cleared; /* see clearance.h */
} Track;

typedef struct Harness Harness;

/* Copies the Lab, refers to the Subjects and borrows `output`. Runs nothing. */
Harness *harness_new(const Lab *lab, Subject *const subjects[2], const HarnessOutput *output);
void harness_free(Harness *harness);

/* Runs one pair. The first pair settles which benchmarks there are. */
bool harness_step(Harness *harness, GError **error);

/* Updates the main Tracks' verdicts, or with `all` every one, and says if the main are settled or,
 * by the Policy `clearing` unless that is NULL, cleared. */
bool harness_judge(Harness *harness, const Policy *policy, const Policy *clearing, bool all);

guint harness_pairs(const Harness *harness);
const GPtrArray *harness_tracks(const Harness *harness);

/* Whether a gate looks at the Track: it is a main one, and both sides have it. */
bool track_is_gated(const Track *track);

/* The names of the benchmarks that the harness itself reported as failed on that side. */
const GPtrArray *harness_failures(const Harness *harness, int side);
