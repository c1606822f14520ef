/* Reads histories, and results into them. */
#pragma once

#include "import/benchmark.h"
#include "model/history.h"

/* Adds each benchmark's mean. */
void history_add_results(History *history, const BenchmarkSet *results, Commit *commit,
                         const char *machine);

/* What a file cannot be relied on to say. */
typedef struct {
    const char *machine; /* replaces the file's, unless NULL */
    const char *unit;    /* of values that have none, or NULL */
    bool higher_is_better;
} HistoryDefaults;

/* Whether the text is a data.js or a table of several commits, releases or dates. A NUL follows
 * `text`. */
bool history_recognise(const char *text, size_t size);

/* Adds a data.js or any table, or nothing usable after an error. */
bool history_parse(History *history, const char *text, size_t size, const char *name,
                   const HistoryDefaults *defaults, GError **error);
