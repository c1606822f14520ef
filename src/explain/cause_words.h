/* The phrases that describe one Cause. Private to the causes' explanation. */
#pragma once

#include "report/report.h"
#include "study/causes.h"

const char *cause_side_label(const CauseStudy *study, guint side);

/* A time as percentage points of OLD's, with its sign: "+4.6". */
Label cause_points(const CauseStudy *study, double seconds);
/* "+4.1 to +5.0" */
Label cause_points_interval(const CauseStudy *study, Interval seconds);

/* "`parse_row`", with its file where the name alone says little. */
char *routine_title(const Routine *routine);

/* For the table: what the time is in, and a word or two on why. */
char *cause_title(const Cause *cause);
char *cause_remark(const Cause *cause);

/* What follows "4.6 of those points are": "in `parse_row`, whose code changed". */
char *cause_predicate(const Cause *cause);

/* The sentences that say what to make of it and what to do next; may be empty. */
char *cause_advice(const CauseStudy *study, const Cause *cause, bool layouts_follow);
