/* Warm-up in words and in JSON. */
#pragma once

#include "explain/jit_code.h"
#include "study/tier_trial.h"

/* The verdicts and their causes, then the classes, curves, tiers, code and notes. */
void explain_warmup(Report *report, const Warmup *warmup);

/* For the bare command, after warmup_behind(): the `warmup` cause of a difference of
 * `difference_s` in a whole run (NEW minus OLD), with its verdicts, tier and code. Returns the
 * share that it explains. Adds nothing, and returns 0, if warm-up is not a cause. */
double explain_warmup_cause(Report *report, const Warmup *warmup, double difference_s);

void explain_tier_trial(Report *report, const TierTrial *trial);

/* The parts that these share. */

/* The Contrast's two verdicts, as an answer or as plain text, and in `comparisons`. */
void explain_contrast(Report *report, const Contrast *contrast, bool aside);
/* The hot methods' tiers, and the causes with their code. */
void explain_tiers(Report *report, const Warmup *warmup);
/* Two labels of one command: whether their code is the same, and what else sets them apart. */
void explain_labels(Report *report, const Warmup *warmup, const Contrast *contrast);
void explain_warmup_notes(Report *report, const Warmup *warmup);
JitView curve_view(const Warmup *warmup, const Curve *curve);
void explain_curves(Report *report, const Warmup *warmup);
/* Thins a long series out, and cuts it off at `ceiling`. */
void chart_times(Chart *chart, const char *name, Times times, double ceiling);
/* The document's `series`. */
void document_series(Report *report, const Warmup *warmup);
/* Adds the hot methods to it. */
void document_hot_methods(Report *report, const Warmup *warmup);
