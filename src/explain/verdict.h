/* A Verdict in words and in JSON, for every command that has one. */
#pragma once

#include "model/verdict.h"
#include "report/report.h"

Tone verdict_tone(const Verdict *verdict);

/* "5.1% slower, between 3.2% and 7.0%", or "the same, between -0.4% and +0.9%". */
char *verdict_phrase(const Verdict *verdict, Metric metric);

/* "-0.4% to +0.9%" */
Label verdict_interval(const Verdict *verdict);

typedef struct {
    const char *name;
    const char *metric;
    const char *phase; /* NULL is "whole" */
    const char *scope; /* NULL is "as-built" */
    bool aside;        /* for information only: --fail-if passes over it */
} VerdictKey;

/* Appends to the document's `comparisons`, which --fail-if reads, and returns the entry. */
json_object *document_add_comparison(Report *report, VerdictKey key, const Verdict *verdict);

/* Sets `verdict`, `ratio`, `low` and `high`. */
void document_set_verdict(json_object *entry, const Verdict *verdict);

/* Appends hyperfine's summary of `times` to the document's `results`, and returns the entry. */
json_object *document_add_result(Report *report, const char *command, const double *times,
                                 guint count);

/* Adds to the document's `causes`, which stay largest first, and returns the entry.
 * `share` is the fraction of the measured difference; `subject` may be NULL. */
json_object *document_add_cause(Report *report, const char *kind, const char *subject,
                                double share);
