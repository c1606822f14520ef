/* The causes of a difference, in words. explain/cause_list.h has the document's list of them. */
#pragma once

#include "report/report.h"
#include "study/causes.h"
#include "study/outputs.h"

/* The answer, the table of causes, their hot instructions and the flame graph.
 * `layouts_follow` says that the layout study is about to run, so it need not be advised. */
void explain_causes(Report *report, const CauseStudy *study, bool layouts_follow);

/* "the hot loop of `parse` now straddles a cache line"; NULL unless a cause only moved. */
char *causes_movement(const CauseStudy *study);

/* Says so if the sides' outputs or exit statuses differ. */
void explain_outputs(Report *report, const Comparison *comparison, const Outputs *outputs);
