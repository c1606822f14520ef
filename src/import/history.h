/* Reads histories, and results into them. */
#pragma once

#include "import/benchmark.h"
#include "model/history.h"

/* What a file cannot be relied on to say. */
typedef struct {
    const char *machine; /* replaces the file's, unless NULL */
    const char *unit;    /* of values that have none, or NULL */
    bool higher_is_better;
} HistoryDefaults;

/* Adds each benchmark's mean. `defaults` names the machine. */
void history_add_results(History *history, const BenchmarkSet *results, Commit *commit,
                         const HistoryDefaults *defaults);

/* Whether the text is a data.js or a table of several commits, releases or dates. */
bool history_recognise(const char *text);

/* Adds a data.js or any table, or nothing usable after an error. Overwrites `text`. */
bool history_parse(History *history, char *text, const char *name, const HistoryDefaults *defaults,
                   GError **error);
