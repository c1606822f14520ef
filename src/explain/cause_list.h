/* The document's `causes`: what every study found, as one list whose shares add up to 1. */
#pragma once

#include "report/report.h"
#include "study/causes.h"
#include "study/layout.h"

/* Any of the pointers may be NULL. */
typedef struct {
    const CauseStudy *profile;
    const LayoutStudy *layouts;
    double warmup_share; /* what iteration times put down to warming up, or 0 */
    const char *warmup_subject, *warmup_tier;
} Findings;

/* The profile sees where time goes, and the other studies test why, so theirs is the last word. */
void document_causes(Report *report, const Findings *findings);
