#include "explain/bisect.h"

#include <math.h>

static const char *axis_title(const Lineup *lineup)
{
    return lineup->versions ? "versions after GOOD" : "commits after GOOD";
}

static void mark_culprits(Chart *chart, const Bisection *bisection, const Lineup *lineup)
{
    for (guint i = 0; i < bisection->shifts->len; i++) {
        const Shift *shift = &g_array_index(bisection->shifts, Shift, i);
        const Candidate *commit = shift_commit(shift, shift->to);
        g_autofree char *name = lineup_name(lineup, commit->id);
        guint position = 0;
        if (shift->kind == SHIFT_COMMIT &&
            g_ptr_array_find(bisection->lines->pdata[0], shift->merge ? shift->merge : commit,
                             &position))
            chart_mark(chart, position, name);
    }
}

void chart_levels(Report *report, const Bisection *bisection, const Lineup *lineup)
{
    const GPtrArray *line = bisection->lines->pdata[0];
    g_autofree Effect *levels = trials_levels(bisection->trials, line, 0);
    Chart *chart = report_chart(report, "Against GOOD", axis_title(lineup), UNIT_RATIO);
    Trace *trace = chart_trace(chart, "measured", TRACE_POINTS);
    for (guint i = 0; i < line->len; i++) {
        const Candidate *commit = line->pdata[i];
        if (!isfinite(levels[i].error))
            continue;
        double ratio = exp(levels[i].change), reach = exp(2 * levels[i].error);
        trace_add(trace, (Point){i, ratio, ratio / reach, ratio * reach});
        json_object *entry = json_append_object(report->document, "levels");
        json_set_text(entry, "commit", commit->id);
        json_set_integer(entry, "index", i);
        json_set_number(entry, "ratio", ratio);
    }
    mark_culprits(chart, bisection, lineup);
}

/* Leaves out commits that are too unlikely to see, which also bounds the number of bars. */
static void add_bars(Trace *trace, const GArray *gaps)
{
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        double percent = 100 * gap->probability / (gap->to - gap->from);
        for (guint position = gap->from + 1; position <= gap->to; position++)
            if (percent >= 0.1 || position == gap->to)
                trace_add(trace, (Point){position, fmin(percent, 99.9)});
    }
}

void chart_posteriors(Report *report, const Bisection *bisection, const Lineup *lineup)
{
    if (!bisection->posteriors->len)
        return;
    Chart *chart = report_chart(report, "Posterior probability of each change's place, in percent",
                                axis_title(lineup), UNIT_COUNT);
    chart->page_only = true;
    Trace *trace = chart_trace(chart, "posterior", TRACE_BARS);
    trace_add(trace, (Point){0, 0});
    for (guint i = 0; i < bisection->posteriors->len; i++)
        add_bars(trace, ((const Posterior *)bisection->posteriors->pdata[i])->gaps);
}
