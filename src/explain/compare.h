#pragma once

#include "report/report.h"
#include "study/compare.h"

/* The verdicts, the table of metrics, the distributions and the notes, with their JSON. */
void explain_comparison(Report *report, const Comparison *comparison);

/* Only the document's `results` and `comparisons`. */
void document_comparison(Report *report, const Comparison *comparison);
