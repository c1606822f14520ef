/* Imported benchmarks, shown as they are. */
#pragma once

#include "import/benchmark.h"
#include "report/report.h"

/* A table shows at most this many benchmarks; the JSON has them all. */
enum { MOST_BENCHMARK_ROWS = 300 };

/* A table for each main metric. */
void explain_benchmark_tables(Report *report, const BenchmarkSet *set);

/* "`a.json` holds 12 benchmarks from JMH." */
Block *explain_benchmark_source(Report *report, const BenchmarkSet *set, const char *path);

/* Failed benchmarks, values that were left out and units that were assumed. */
void explain_benchmark_doubts(Report *report, const BenchmarkSet *set, const char *label);

/* The document's `results`. `side` is "old", "new" or NULL. */
void document_benchmarks(Report *report, const BenchmarkSet *set, const char *side);

/* Lists a machine that the report may quote under `hosts`, for `bundle` to hide. May be NULL. */
void document_host(Report *report, const char *machine);

/* "12.3 ms", "1.25 GiB/s" */
Label format_measured(double value, const Measure *measure);

/* A name on one line, and not too long. */
typedef struct {
    char text[240];
} ShownName;
ShownName shown_name(const char *name);

/* The first few of `names`, as "a, b and 3 more". */
char *list_names(const GPtrArray *names);

/* If long `names` share a package or path, says so and returns its length; otherwise 0. */
size_t explain_shared_prefix(Report *report, const GPtrArray *names);

/* Says how many rows of a table were left out, if any were. */
void explain_rows_left_out(Report *report, guint rows);
