/* The profile doctor's reports. */
#pragma once

#include "pgo/check.h"
#include "report/report.h"

/* What the user typed, for the commands that a report suggests. */
typedef struct {
    const char *profile, *notes, *build, *output; /* any may be NULL */
    bool all;                                     /* list every function */
} PgoRequest;

void explain_pgo_check(Report *report, const PgoCheck *check, const PgoRequest *request);

/* `check` is from before the repair. */
void explain_pgo_repair(Report *report, const PgoCheck *check, const PgoRequest *request);

void explain_pgo_record(Report *report, const PgoSide *side, const PgoRequest *request);

/* What the sender's manifest shows to differ, if there is one. */
void explain_pgo_differences(Report *report, const PgoCheck *check, const PgoRequest *request);
