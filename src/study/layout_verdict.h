/* What the runs in many layouts say about the change and about the luck of its layout. */
#pragma once

#include "study/layout.h"

/* A cause with this much of the as-built difference is the cause. */
#define LAYOUT_MOST_OF_IT (2.0 / 3)

/* Narrows the verdict on a number of layouts that was fixed beforehand, one in each block. */
void layout_judge_once(const Dataset *across, const Policy *policy, Verdict *verdict);

/* Sets `layout_matters` and the shares from the study's two verdicts. `reported` is the as-built
 * verdict that is being explained. */
void layout_apportion(LayoutStudy *study, const Verdict *reported, double threshold);
