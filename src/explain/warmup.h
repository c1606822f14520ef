/* Warm-up in words and in JSON. */
#pragma once

#include "report/report.h"
#include "study/tier_trial.h"

/* The verdicts, the classes, the curves and the notes on them. */
void explain_warmup(Report *report, const Warmup *warmup);

/* After warmup_find_tiers(): the cause, the hot methods' tiers, and their code. */
void explain_warmup_tiers(Report *report, const Warmup *warmup);

/* For the bare command, after warmup_behind(): the `warmup` cause of a difference of
 * `difference_s` in a whole run (NEW minus OLD), with its verdicts, tier and code. Returns the
 * share that it explains. Adds nothing, and returns 0, if warm-up is not a cause. */
double explain_warmup_cause(Report *report, const Warmup *warmup, double difference_s);

void explain_tier_trial(Report *report, const TierTrial *trial);

/* The parts that these share. */

/* The Contrast's two verdicts, as an answer or as plain text, and in `comparisons`. */
void explain_contrast(Report *report, const Contrast *contrast, bool aside);
void explain_curves(Report *report, const Warmup *warmup);
/* Thins a long series out, and cuts it off at `ceiling`. */
void chart_times(Chart *chart, const char *name, Times times, double ceiling);
/* The document's `series`. */
void document_series(Report *report, const Warmup *warmup);
/* Adds the hot methods to it. */
void document_hot_methods(Report *report, const Warmup *warmup);
/* "iteration 81, after 1.80 s" */
Label steady_from_label(const Curve *curve);
