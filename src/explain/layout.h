#pragma once

#include "report/report.h"
#include "study/layout.h"

/* The second answer, with its JSON but without the document's `causes`. `movement` may be NULL, or
 * what a profile and a code diff know: "`hot_loop` now straddles a cache line". */
void explain_layouts(Report *report, const LayoutStudy *study, const char *movement);
