/* Measurements that some harness wrote down, in normal units. */
#pragma once

#include "base/error.h"
#include "base/units.h"
#include "stats/summary.h"

/* What a harness's unit, such as "us/op", "ops/ms" or "MB/s", stands for. */
typedef struct {
    const char *metric;    /* interned: "time", "throughput", "memory", or the harness's own word */
    Unit unit;             /* seconds, bytes or a count */
    double scale;          /* from the harness's unit to that one */
    bool per_second;       /* a rate */
    bool higher_is_better; /* true of rates and scores */
    bool exact;            /* the same in every run, such as a code size */
    bool undirected;       /* nothing says whether more is better or worse */
} Measure;

/* Any text will do: an unknown unit becomes an undirected count of that name. */
Measure measure_from_unit(const char *unit);

/* One metric of one benchmark. */
typedef struct {
    char *name;
    Measure measure;
    bool secondary;  /* the benchmark has another metric that matters more */
    GArray *values;  /* of double, scaled, process by process; empty if there is only a summary */
    GArray *ends;    /* of guint: for each process, the index after its last value */
    Summary summary; /* of all values, scaled; NaN for what a bare summary leaves out */
    bool summary_of_processes; /* a bare summary counts processes, not iterations of one */
} Benchmark;

/* One double for each process: its mean. A bare summary gives its mean alone. */
GArray *benchmark_process_means(const Benchmark *benchmark);

typedef struct {
    const char *format;    /* "JMH", "Google Benchmark" */
    GPtrArray *benchmarks; /* of Benchmark, in the file's order, unique by name and metric */
    GPtrArray *failed;     /* names of the benchmarks that the harness could not measure */
    char *machine;         /* the host or processor that the file names, or NULL */
    char *commit;          /* the commit that the file names, or NULL */
    GHashTable *index;     /* private */
} BenchmarkSet;

BenchmarkSet *benchmark_set_new(void);
void benchmark_set_free(BenchmarkSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BenchmarkSet, benchmark_set_free)

/* Or NULL. */
Benchmark *benchmark_set_find(const BenchmarkSet *set, const char *name, const char *metric);
