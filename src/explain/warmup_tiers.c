/* The tier behind a warm-up, and its code. */
#include "explain/warmup.h"

#include "explain/verdict.h"
#include "study/tier_blame.h"

#include <math.h>

enum { MAX_STINT_ROWS = 8, MAX_MARKS = 20 };
#define LEAST_CAUSE_SHARE 0.2

JitView curve_view(const Warmup *warmup, const Curve *curve)
{
    const LoggedRun *run = warmup->sides[curve->side].logged;
    return (JitView){curve->name, run ? run->log : NULL, run ? run->hits : NULL};
}

/* A program may also warm up first, and slow down or wander later. */
static bool starts_slow(const Curve *curve)
{
    const Course *course = &curve->steadiness->side;
    return course->shape == SHAPE_WARMUP ||
           (course->shape != SHAPE_FLAT && curve_excess_s(curve, 0, 1) > course->level / 2);
}

static void name_tier(Report *report, const Curve *curve, const TierBlame *blame)
{
    const Stint *stint = blame->stint, *last = hot_method_last_stint(blame->method);
    if (stint)
        report_answer(report, TONE_PLAIN,
                      "The cause is an early JIT tier: in %s, `%s` ran as %s (%s) for %u call%s "
                      "and %s, %.1f times slower than its final tier (%s).",
                      curve->name, blame->method->name, stint->tier->title, stint->tier->name,
                      stint->to - stint->from, plural(stint->to - stint->from),
                      format_seconds(stint->seconds).text, stint->per_call_s / last->per_call_s,
                      last->tier->name);
    else
        report_answer(report, TONE_PLAIN,
                      "The cause is JIT compilation: in %s, `%s` began as %s, and became %s "
                      "during call %u, in %u compilation%s.",
                      curve->name, blame->method->name, blame->tier->title,
                      blame->promotion->code->tier->title, blame->promotion->iteration + 1,
                      blame->compilations, plural(blame->compilations));
}

/* Says what lay behind the Curve's warm-up, and adds the cause. */
static TierBlame add_cause(Report *report, const Warmup *warmup, const Curve *curve, double share)
{
    TierBlame blame = tier_blame(curve, warmup->sides[curve->side].logged);
    json_object *cause =
        document_add_cause(report, "warmup", blame.tier ? blame.method->name : NULL, share);
    json_set_text(cause, "side", curve->name);
    if (blame.tier) {
        json_set_text(cause, "tier", blame.tier->name);
        name_tier(report, curve, &blame);
    } else if (blame.method) {
        report_text(report, "No change of tier in a hot method accounts for the warm-up of %s.",
                    curve->name);
    }
    return blame;
}

/* The method's early tier against its last, in one run. */
static void show_own_tiers(Report *report, JitView view, const TierBlame *blame)
{
    const JitCode *early = blame->code, *last = hot_method_last_stint(blame->method)->code;
    if (!early || !last || !early->bytes || !last->bytes || early->tier == last->tier)
        return;
    g_autoptr(JitDiff) diff = jit_diff_new(view, view);
    if (!diff)
        return;
    report_heading(report, "`%s`, before and after its promotion", blame->method->name);
    explain_jit_codes(report, diff, early, last);
}

/* The cause of a difference of `difference_s`. Returns its share, or 0 if warm-up is none. */
static double blame_warmup(const Contrast *contrast, double difference_s, const Curve **curve)
{
    double excess_s = contrast_excess_s(contrast), share = excess_s / difference_s;
    *curve = contrast->curves[excess_s > 0];
    bool same_way = contrast->early.word == (excess_s > 0 ? VERDICT_SLOWER : VERDICT_FASTER);

    /* A side that is slower all along is also slower in its warm-up, without that being why. */
    bool only_early =
        !verdict_differs(&contrast->steady) ||
        fabs(log(contrast->early.ratio / contrast->steady.ratio)) > STEADY_TOLERANCE * 2;
    return same_way && starts_slow(*curve) && only_early && share >= LEAST_CAUSE_SHARE
               ? fmin(share, 1)
               : 0;
}

static double early_difference_s(const Contrast *contrast)
{
    Times before = curve_typical(contrast->curves[0]), after = curve_typical(contrast->curves[1]);
    guint end = contrast->early_end;
    return times_sum(times_slice(after, 0, end)) - times_sum(times_slice(before, 0, end));
}

static void show_both_sides(Report *report, const Warmup *warmup, const Contrast *contrast,
                            const HotMethod *method, const JitTier *only)
{
    guint blocks = report->blocks->len;
    report_heading(report, "The code of `%s`", method->name);
    if (!explain_method_tier(report, curve_view(warmup, contrast->curves[0]),
                             curve_view(warmup, contrast->curves[1]), method->identity, only))
        g_ptr_array_set_size(report->blocks, blocks);
}

static void add_stint_rows(Table *table, const Curve *curve, const HotMethod *method)
{
    double last_s = hot_method_last_stint(method)->per_call_s;
    for (guint i = 0; i < method->stints->len; i++) {
        const Stint *stint = &g_array_index(method->stints, Stint, i);
        if (i + 1 >= MAX_STINT_ROWS && i + 1 < method->stints->len)
            continue;
        table_cell(table, TONE_PLAIN, "%s", i ? "" : curve->name);
        if (i == 0)
            table_cell(table, TONE_PLAIN, "`%s` (%.0f%%)", method->name, 100 * method->share);
        else
            table_cell(table, TONE_PLAIN, "%s", "");
        table_cell(table, TONE_PLAIN, "%s", stint->tier->name);
        table_cell(table, TONE_PLAIN, "%u", stint->from);
        table_cell(table, TONE_PLAIN, "%u", stint->to - stint->from);
        table_cell(table, TONE_PLAIN, "%s", format_seconds(stint->seconds).text);
        table_cell(table, stint->per_call_s > 1.2 * last_s ? TONE_WARNING : TONE_PLAIN, "%s",
                   format_seconds(stint->per_call_s).text);
    }
}

/* Events belong to the logged run, so they are drawn on its own times. */
static void chart_events(Report *report, const Warmup *warmup, const Curve *curve)
{
    const HotMethod *method = curve_early_method(curve);
    if (!method)
        return;
    g_autofree char *title = g_strdup_printf("The logged run of %s, and the compilations of %s",
                                             curve->name, method->name);
    Chart *chart = report_chart(report, title, "iteration", UNIT_SECONDS);
    chart->page_only = true;
    const Lap *lap = logged_run_lap(warmup->sides[curve->side].logged, curve->label);
    chart_times(chart, curve->name, lap_times(lap), INFINITY);
    for (guint i = 0; i < MIN(method->events->len, MAX_MARKS); i++) {
        const TierEvent *event = &g_array_index(method->events, TierEvent, i);
        chart_mark(chart, event->iteration, event->code->tier->name);
    }
}

static void explain_stints(Report *report, const Warmup *warmup)
{
    Table *table = NULL;
    for (guint i = 0; i < warmup->curves->len; i++) {
        const Curve *curve = warmup->curves->pdata[i];
        for (guint m = 0; curve->methods && m < curve->methods->len; m++) {
            if (!table) {
                report_heading(report, "Tiers, in one logged run");
                table = report_table(report, "lllrrrr", "", "method (of the time)", "tier", "from",
                                     "calls", "time", "each call");
            }
            add_stint_rows(table, curve, curve->methods->pdata[m]);
        }
        chart_events(report, warmup, curve);
    }
}

/* Against the other side's code in that tier, or if it has none, against the final tier. */
static void show_cause(Report *report, const Warmup *warmup, const Contrast *contrast,
                       const Curve *curve, const TierBlame *blame)
{
    guint blocks = report->blocks->len;
    if (!blame->tier)
        return;
    if (warmup->side_count == 2)
        show_both_sides(report, warmup, contrast, blame->method, blame->tier);
    const Block *last = report->blocks->pdata[report->blocks->len - 1];
    if (report->blocks->len == blocks || last->kind != BLOCK_SIDE_BY_SIDE)
        show_own_tiers(report, curve_view(warmup, curve), blame);
}

static void explain_contrast_cause(Report *report, const Warmup *warmup, const Contrast *contrast)
{
    const Curve *curve;
    double share = blame_warmup(contrast, early_difference_s(contrast), &curve);
    TierBlame blame = share > 0 ? add_cause(report, warmup, curve, share) : (TierBlame){0};
    show_cause(report, warmup, contrast, curve, &blame);
    const HotMethod *late = curve_late_method(contrast->curves[1]);
    bool differs_late = verdict_differs(&contrast->steady) ||
                        (contrast->cut && !blame.tier && verdict_differs(&contrast->early));
    if (warmup->side_count == 1)
        explain_labels(report, warmup, contrast);
    else if (late && differs_late)
        show_both_sides(report, warmup, contrast, late, NULL);
}

void explain_tiers(Report *report, const Warmup *warmup)
{
    explain_stints(report, warmup);
    for (guint i = 0; i < warmup->contrasts->len; i++)
        explain_contrast_cause(report, warmup, &g_array_index(warmup->contrasts, Contrast, i));
    const Curve *only = warmup->curves->len == 1 ? warmup->curves->pdata[0] : NULL;
    if (only && only->methods && starts_slow(only)) {
        TierBlame blame = add_cause(report, warmup, only, 1);
        show_cause(report, warmup, NULL, only, &blame);
    }
}

double explain_warmup_cause(Report *report, const Warmup *warmup, double difference_s)
{
    double explained = 0;
    for (guint i = 0; i < warmup->contrasts->len && explained < 1; i++) {
        const Contrast *contrast = &g_array_index(warmup->contrasts, Contrast, i);
        const Curve *curve;
        double share = fmin(blame_warmup(contrast, difference_s, &curve), 1 - explained);
        if (share == 0)
            continue;
        report_answer(report, TONE_PLAIN,
                      "%.0f%% of the difference is warm-up: %s spends %s more "
                      "before it is steady.",
                      100 * share, curve->name,
                      format_seconds(fabs(contrast_excess_s(contrast))).text);
        explain_contrast(report, contrast, true);
        TierBlame blame = add_cause(report, warmup, curve, share);
        if (explained == 0)
            explain_curves(report, warmup);
        show_cause(report, warmup, contrast, curve, &blame);
        explained += share;
    }
    if (explained > 0) {
        if (warmup->sides[1].logged)
            report_text(report, "`whyslower warmup --tiers` tries the runtime's other settings.");
        document_series(report, warmup);
        document_hot_methods(report, warmup);
    }
    return explained;
}
