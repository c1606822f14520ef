#pragma once

#include "report/report.h"
#include "study/scorecard.h"

/* The answer, the tables, the geometric mean and what only one side has, with the document's
 * `comparisons`, `geomean` and `unmatched`. `paired` says that the runs were interleaved. */
void explain_scorecard(Report *report, const Scorecard *card, const Policy *policy, bool paired);

/* The inconclusive Match that leaves room for the largest regression, or NULL. */
const Match *least_known_match(const Scorecard *card);
