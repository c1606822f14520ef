/* Result files, shown or compared. */
#pragma once

#include "import/benchmark.h"
#include "model/verdict.h"
#include "report/report.h"

/* Shows a document that one of our commands exported, and copies its keys to the Report's.
 * False, with nothing done, unless it has blocks to show. */
bool explain_saved_result(Report *report, json_object *document);

/* One set of benchmarks, and the comparisons that it holds. */
void explain_results(Report *report, const BenchmarkSet *set, const char *path,
                     const Policy *policy, double drift);

/* Two sets, compared. Fails if they have no benchmark in common. */
bool explain_results_compared(Report *report, BenchmarkSet *const sets[2], char *const paths[2],
                              const Policy *policy, double drift, GError **error);
