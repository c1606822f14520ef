/* What a reader should know about a comparison besides its verdict. */
#pragma once

#include "report/report.h"
#include "study/compare.h"

/* What is ruled out, and how much longer an answer would take. */
void explain_inconclusive(Report *report, const Comparison *comparison, guint side);

void explain_comparison_notes(Report *report, const Comparison *comparison);
