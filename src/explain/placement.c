#include "explain/placement.h"

#include "explain/compare.h"
#include "explain/verdict.h"
#include <math.h>

static void explain_cause(Report *report, const Comparison *look)
{
    const Verdict *lying = &look->verdicts[1];
    const Subject *after = look->subjects->pdata[1];
    g_autofree char *phrase = verdict_phrase(lying, look->lab.policy.metric);
    report_answer(report, TONE_WARNING,
                  "These files measure %s apart only because of where they lie in memory.",
                  format_percent(fabs(lying->ratio - 1)).text);
    report_text(report,
                "They hold the same code. As they lay in the page cache, %s was %s, and a tool "
                "that leaves them there would report that. With fresh placement:",
                after->label, phrase);
    document_add_cause(report, "placement", NULL, 1);
}

static void explain_look(Report *report, const Comparison *look)
{
    const Verdict *lying = &look->verdicts[1];
    g_autofree char *phrase = verdict_phrase(lying, look->lab.policy.metric);
    report_text(report,
                "The sides run the same code from different files. As those lay in memory before "
                "they were placed afresh, %s was %s.%s",
                ((const Subject *)look->subjects->pdata[1])->label, phrase,
                verdict_differs(lying) ? " Their placement is suspected, but not proven." : "");
}

void explain_looked_comparison(Report *report, const Comparison *comparison, const Comparison *look)
{
    const Verdict *fresh = &comparison->verdicts[1];
    if (placement_is_cause(look, fresh)) {
        explain_cause(report, look);
        /* The first runs met the old placement, so they say nothing about cold caches. */
        g_autoptr(Dataset) none = dataset_new(2);
        Comparison placed = *comparison;
        placed.first_runs = none;
        explain_comparison(report, &placed);
    } else {
        explain_comparison(report, comparison);
        if (!verdict_differs(fresh))
            explain_look(report, look);
    }
    json_object *entry = json_ensure_object(report->document, "as_they_lay");
    document_set_verdict(entry, &look->verdicts[1]);
    json_set_integer(entry, "samples", look->verdicts[1].samples);
}
