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

/* What the sender's manifest shows to differ. */
void explain_pgo_differences(Report *report, const PgoCheck *check, const GPtrArray *differences,
                             const PgoRequest *request);

/* A sentence that names what differs in the objects that misfit, or NULL. */
char *describe_suspects(const PgoCheck *check, const GPtrArray *differences);
