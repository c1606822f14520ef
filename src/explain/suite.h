#pragma once

#include "report/report.h"
#include "study/suite.h"

/* Returns how many benchmarks could not be measured; they are in the document's `errors`. */
guint explain_suite(Report *report, const Suite *suite, const Policy *policy);
