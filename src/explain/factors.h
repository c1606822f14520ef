#pragma once

#include "report/report.h"
#include "study/flags.h"

/* What the factors of a Design are called. */
typedef struct {
    char *const *names;
    char *const *const *values; /* of each factor; NULL where all are just off or on */
} FactorNames;

/* "pgo and lto"; with more than two values, "opt=O3". */
char *setting_describe(const FactorSearch *search, const FactorNames *names,
                       const Setting *setting);

/* The table and the document's `factors`, for an `answer` that may be NULL. */
void explain_settings(Report *report, const FactorSearch *search, const FactorNames *names,
                      const Setting *answer);

/* `finished` is false after Ctrl-C or an error. */
void explain_factors(Report *report, const FactorSearch *search, const FactorNames *names,
                     bool finished);
void explain_flags(Report *report, const FlagSearch *search, bool finished);
