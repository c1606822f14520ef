#pragma once

#include "profile/match.h"
#include "report/report.h"

/* The differential flame graph of both sides' stacks. Their times are multiplied by `scale`. */
void explain_flame(Report *report, const Matching *matching, double scale);
