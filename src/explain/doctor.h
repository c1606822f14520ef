#pragma once

#include "report/report.h"
#include "study/doctor.h"

/* The noise, then each check with its remedy; the JSON keys `noise` and `checks`. */
void explain_checkup(Report *report, const Checkup *checkup, const Policy *policy);
