#pragma once

#include "report/report.h"
#include "study/placement.h"

/* As explain_comparison(), with what the look at its files showed. If that is the cause
 * `placement`, it comes first. */
void explain_looked_comparison(Report *report, const Comparison *comparison,
                               const Comparison *look);
