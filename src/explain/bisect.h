#pragma once

#include "report/report.h"
#include "study/bisect.h"

/* What the ids of a Bisection are. */
typedef struct {
    bool versions;                  /* as against commits */
    char *(*title)(const char *id); /* a line about one; the function or its result may be NULL */
} Lineup;

/* A hash is cut short; a version is not. */
char *lineup_name(const Lineup *lineup, const char *id);

/* `finished` is false after Ctrl-C or an error. */
void explain_bisection(Report *report, const Bisection *bisection, const Lineup *lineup,
                       bool finished);

/* Parts of that: the measured commits of the main line, also as the document's `levels`, and
 * for the HTML page the posteriors. */
void chart_levels(Report *report, const Bisection *bisection, const Lineup *lineup);
void chart_posteriors(Report *report, const Bisection *bisection, const Lineup *lineup);

/* Two lines for the live status: the posterior drawn, and its likeliest part in words. */
char *describe_posterior(const Posterior *posterior, const Lineup *lineup);

/* Goes before the causes of a culprit. */
void explain_culprit_heading(Report *report, const Shift *shift, const Lineup *lineup);
/* Goes after them: copies the document's `causes` to the culprit's entry, and says so if the
 * commit only moved code. */
void explain_culprit_causes(Report *report, const Shift *shift, const Lineup *lineup);
