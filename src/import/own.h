/* Benchmarks in our own JSON document, written so that they read back as they were. */
#pragma once

#include "base/json.h"
#include "import/benchmark.h"

enum { KNOWN_SCHEMA = 1 };

/* Whether the document holds a report of ours, in a schema that this version knows. */
bool own_has_report(json_object *document);

/* The document in `text` if it is such a one, or NULL. */
json_object *own_report_in(const char *text);

/* Appends to `results`, or to `secondary_results`. `side` is "old", "new" or NULL. */
void own_write_benchmark(json_object *document, const Benchmark *benchmark, const char *side);
