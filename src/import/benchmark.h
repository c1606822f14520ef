/* Measurements that some harness wrote down, in normal units. */
#pragma once

#include "base/error.h"
#include "model/measure.h"
#include "stats/summary.h"

/* Any text will do: an unknown unit becomes an undirected count of that name. */
Measure measure_from_unit(const char *unit);
Measure measure_named(Measure measure, const char *metric);
/* Whether its values may depend on how fast the machine was at the time. */
bool measure_is_timed(const Measure *measure);

/* One metric of one benchmark. */
typedef struct {
    char *name;    /* `family`, with `variant` after it if the file has several of the family */
    char *family;  /* what was measured */
    char *variant; /* under which job or configuration; may be "" */
    Measure measure;
    bool secondary;  /* the benchmark has another metric that matters more */
    GArray *values;  /* of double, scaled, process by process; empty if there is only a summary */
    GArray *ends;    /* of guint: for each process, the index after its last value */
    Summary summary; /* of all values, scaled; NaN for what a bare summary leaves out */
    bool summary_of_processes;      /* a bare summary counts processes, not iterations of one */
    guint failed_runs;              /* among the values: runs whose exit status was not 0 */
    GPtrArray *series;              /* private */
    guint repeats, unusable_values; /* private */
} Benchmark;

/* "family [variant]" */
char *benchmark_qualified_name(const char *family, const char *variant);

/* Independent processes, as far as the file tells. */
guint benchmark_processes(const Benchmark *benchmark);

/* One double for each process: its mean. A bare summary gives its mean alone. */
GArray *benchmark_process_means(const Benchmark *benchmark);

/* Every iteration of process `process` (below ends->len) in order, with the warm-up iterations
 * where the file has them. */
GArray *benchmark_series(const Benchmark *benchmark, guint process);

typedef struct {
    const char *format;    /* "JMH", "Google Benchmark" */
    GPtrArray *benchmarks; /* of Benchmark, in the file's order, unique by name and metric */
    GPtrArray *failed;     /* names of the benchmarks that the harness could not measure */
    char *machine;         /* the host or processor that the file names, or NULL */
    char *commit;          /* the commit that the file names, or NULL */
    guint unusable_values; /* such as NaN, which were left out */
    bool unit_assumed;     /* values without a unit were taken for seconds */
    bool rival_benchmarks; /* its benchmarks are there to be compared with the first */
    bool rival_variants;   /* its variants are there to be compared with each other */
    GHashTable *index;     /* private */
} BenchmarkSet;

BenchmarkSet *benchmark_set_new(void);
void benchmark_set_free(BenchmarkSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BenchmarkSet, benchmark_set_free)

/* Or NULL. */
Benchmark *benchmark_set_find(const BenchmarkSet *set, const char *name, const char *metric);

/* Makes every other metric secondary. Fails, listing those there are, if none has that name. */
bool benchmark_set_choose_metric(BenchmarkSet *set, const char *metric, GError **error);

/* Says which way is better for the metrics whose unit does not. */
void benchmark_set_direct(BenchmarkSet *set, bool higher_is_better);

/* For readers: add benchmarks and their values, then finish the set. */

/* Finds or adds. `variant` may be NULL. */
Benchmark *benchmark_set_ensure(BenchmarkSet *set, const char *family, const char *variant,
                                Measure measure);
/* Always adds: a repeat gets a number after its name. */
Benchmark *benchmark_set_add(BenchmarkSet *set, const char *family, const char *variant,
                             Measure measure);
void benchmark_set_add_failure(BenchmarkSet *set, const char *name);
/* Forgets the values of the benchmarks that have failed. */
void benchmark_set_void_failures(BenchmarkSet *set);

/* Adds a value in the harness's unit to the current process, unless it is not finite. */
void benchmark_add(Benchmark *benchmark, double value);
/* Only for formats that record more iterations than they count. */
void benchmark_add_to_series(Benchmark *benchmark, double value);
void benchmark_end_process(Benchmark *benchmark);
/* The harness's own summary, in its unit. Values, if there are any, fill in what is NaN. */
void benchmark_set_summary(Benchmark *benchmark, Summary summary);

/* Adds the processes of a finished set to an unfinished one. */
void benchmark_set_merge(BenchmarkSet *set, const BenchmarkSet *more);

/* Drops what has no measurement, and settles names, summaries and which metrics are secondary. */
void benchmark_set_finish(BenchmarkSet *set);
