/* The document's `causes`: what every study found, as one list whose shares add up to 1. */
#pragma once

#include "report/report.h"
#include "study/causes.h"

/* A share is 0 unless its study ran and showed it. */
typedef struct {
    const CauseStudy *profile;       /* or NULL */
    double code_share, layout_share; /* what survived across layouts, and what did not */
    double warmup_share; /* of the causes that explain_warmup_cause() has listed already */
} Findings;

/* The profile sees where time goes, and the other studies test why, so theirs is the last word. */
void document_causes(Report *report, const Findings *findings);
