/* What `bisect` and `factors` both have to say. */
#pragma once

#include "report/report.h"
#include "study/trials.h"

/* The builds and pairs that a search took, in words and as the document's `effort`. */
void explain_effort(Report *report, const Trials *trials);

/* For a search that was stopped during its first test: what that had measured, if anything. */
void explain_early_stop(Report *report, const Trials *trials);

/* A failure's first and last lines, which for a build name the side and its log, and its first
 * error. */
void explain_failure(Report *report, const char *failure);

/* A test's verdict as a phrase; see verdict_phrase(). */
char *test_phrase(const Comparison *test);

/* Sets `verdict`, `ratio`, `low`, `high` and `pairs`. */
void document_test(json_object *entry, const Comparison *test);
