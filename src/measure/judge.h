/* From measurements to a Verdict. Pure, and valid however often it is asked. */
#pragma once

#include "model/dataset.h"
#include "model/verdict.h"

/* Paired values in time order, one for each independent unit. */
typedef struct {
    const double *before, *after;
    guint count;
    guint pairs;      /* the pairs of runs behind them; 0 means `count` */
    double allowance; /* a relative bias that repetition cannot average away, or 0 */
} Evidence;

Verdict judge_evidence(const Evidence *evidence, const Policy *policy);

/* Side `side` against side 0 on policy->metric. The confidence holds for all sides together. */
Verdict judge_dataset(const Dataset *dataset, guint side, const Policy *policy);

/* The Evidence.allowance for runs of side 0 and `side` whose placement could not be refreshed. */
double judge_allowance(const Dataset *dataset, guint side, Metric metric);

/* About how many times as many pairs an unsettled Verdict needs; infinite if more cannot help. */
double judge_effort_left(const Verdict *verdict, const Policy *policy);
