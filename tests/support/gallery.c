#include "support/gallery.h"

#include "stats/random.h"
#include <math.h>

static void add_verdict(Report *report, const char *name, gsl_rng *rng)
{
    report_answer(report, TONE_BAD, "`%s` is 5.1%% slower, between 3.2%% and 7.0%%.", name);
    Table *table = report_table(report, "lrr", "Metric", name, "Change");
    table_cell(table, TONE_PLAIN, "%s", name);
    table_cell(table, TONE_QUIET, "12.3 ms");
    table_cell(table, TONE_BAD, "+5.1%%");
    Distribution *distribution = report_distribution(report, UNIT_SECONDS);
    double values[120];
    for (guint side = 0; side < 2; side++) {
        for (guint i = 0; i < G_N_ELEMENTS(values); i++)
            values[i] = 0.012 * exp(0.05 * side + 0.02 * gsl_ran_tdist(rng, 3));
        distribution_add(distribution, side ? name : "OLD", values, G_N_ELEMENTS(values))->marked =
            side ? 0.013 : NAN;
    }
    report_note(report, "A note on %s.", name);
}

static void add_charts(Report *report, const char *name, gsl_rng *rng)
{
    report_heading(report, "Charts of %s", name);
    Chart *interval = report_chart(report, "The interval over time", "pairs", UNIT_RATIO);
    Trace *band = chart_trace(interval, name, TRACE_LINE);
    for (guint i = 3; i < 60; i++) {
        double y = 1.05 + gsl_ran_gaussian(rng, 0.1 / i);
        trace_add(band, (Point){i, y, y - 0.15 / sqrt(i), y + 0.15 / sqrt(i)});
    }
    Chart *warmup = report_chart(report, name, name, UNIT_SECONDS);
    for (guint side = 0; side < 2; side++) {
        Trace *curve = chart_trace(warmup, side ? name : "OLD", side ? TRACE_POINTS : TRACE_LINE);
        for (guint i = 0; i < 3000; i++)
            trace_add(curve, (Point){i, (i < 9                  ? 0.1
                                         : i < 800 + 300 * side ? 0.004
                                                                : 0.002) *
                                            exp(gsl_ran_gaussian(rng, 0.04))});
    }
    chart_mark(warmup, 9, "OSR");
    chart_mark(warmup, 30, name);
    chart_mark(warmup, 2990, "the last tier");
    Chart *posterior = report_chart(report, "Where the change is", "commit", UNIT_COUNT);
    Trace *bars = chart_trace(posterior, "probability", TRACE_BARS);
    for (guint i = 0; i < 40; i++)
        trace_add(bars, (Point){i, 0.6 * exp(-fabs(i - 25.0))});
    for (guint i = 22; i < 28; i++)
        chart_mark(posterior, i, name);
}

static Flame *add_frame(Flame *parent, const char *name, double old_s, double new_s)
{
    Flame *frame = flame_child(parent, name);
    frame->seconds[0] = old_s;
    frame->seconds[1] = new_s;
    return frame;
}

static void add_causes(Report *report, const char *name)
{
    report_heading(report, "Causes");
    report_text(report, "`%s` explains 92%% of the difference.", name);
    Flame *root = report_flame(report);
    root->seconds[0] = 0.012;
    root->seconds[1] = 0.014;
    Flame *top = add_frame(root, "main", 0.012, 0.014);
    add_frame(add_frame(top, "parse", 0.005, 0.008), name, 0.002, 0.005);
    add_frame(add_frame(top, "render", 0.006, 0.005), "memcpy", 0.001, 0.0005);

    SideBySide *diff = report_side_by_side(report, "OLD", name);
    side_by_side_add(diff, ROW_SOURCE, "total += secret[i];", name);
    side_by_side_add(diff, ROW_SAME, "mov rax, [rdi]", "mov rax, [rdi]")->heat[0] = 0.12;
    side_by_side_add(diff, ROW_CHANGED, "shr eax, 3", "idiv ecx")->heat[1] = 0.71;
    side_by_side_add(diff, ROW_CHANGED, NULL, name);
    side_by_side_add(diff, ROW_GAP, NULL, NULL);
    report_verbatim(report, "the program printed %s", name)->needs = INCLUDE_OUTPUT;
}

Report *gallery_report(const char *name)
{
    g_autoptr(gsl_rng) rng = random_new(1);
    Report *report = report_new();
    add_verdict(report, name, rng);
    add_charts(report, name, rng);
    add_causes(report, name);
    report_heading(report, "Next");
    report_verbatim(report, "whyslower compare %s", name);
    json_set_text(json_ensure_object(report->document, "machine"), name, name);
    return report;
}
