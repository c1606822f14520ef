/* JIT-compiled machine code in a Report. */
#pragma once

#include "binary/diff.h"
#include "jit/log.h"
#include "report/report.h"

/* One run's code. */
typedef struct {
    const char *label;
    const JitLog *log;  /* or NULL */
    const GArray *hits; /* of Hit, from the same run; or NULL */
} JitView;

typedef struct JitDiff JitDiff;

/* Borrows what the views point to; they may be the same. NULL unless both logs hold code. */
JitDiff *jit_diff_new(JitView left, JitView right);
void jit_diff_free(JitDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JitDiff, jit_diff_free)

/* Both codes must have their bytes. */
FunctionPair jit_diff_compare(JitDiff *diff, const JitCode *left, const JitCode *right);
void explain_jit_codes(Report *report, JitDiff *diff, const JitCode *left, const JitCode *right);

/* A table of the method's tiers in two runs, then the instructions, side by side, of each tier
 * that was hot and differs. Adds nothing, and returns false, unless both logs hold its code. */
bool explain_method_tiers(Report *report, JitView left, JitView right, const char *identity);
/* The same table, and the instructions of one tier only. */
bool explain_method_tier(Report *report, JitView left, JitView right, const char *identity,
                         const JitTier *only);
