/* The tier behind a warm-up, and its code. */
#include "explain/warmup.h"

#include "explain/code.h"
#include "explain/jit_code.h"
#include "explain/verdict.h"

#include <math.h>

enum { MAX_STINT_ROWS = 8, MAX_MARKS = 20 };
#define LEAST_CAUSE_SHARE 0.2

static JitView view_of(const Warmup *warmup, const Curve *curve)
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

static void name_stint(Report *report, const Curve *curve, const HotMethod *method,
                       const Stint *stint)
{
    const Stint *last = hot_method_last_stint(method);
    guint calls = stint->to - stint->from;
    report_text(report,
                "In %s, `%s` ran as %s (%s) for %u call%s and %s, %.1f times slower than its "
                "final tier (%s).",
                curve->name, method->name, stint->tier->title, stint->tier->name, calls,
                plural(calls), format_seconds(stint->seconds).text,
                stint->per_call_s / last->per_call_s, last->tier->name);
}

/* For a warm-up that lies inside a few iterations, so that no whole one ran in an early tier.
 * Returns the tier that the method began in, or NULL. */
static const JitTier *name_compilations(Report *report, const Runtime *runtime, const Curve *curve,
                                        const HotMethod *method)
{
    guint count;
    const TierEvent *best = hot_method_early_promotion(method, curve, &count);
    const JitTier *from = runtime->initial ? runtime->initial
                                           : g_array_index(method->events, TierEvent, 0).code->tier;
    if (!best || best->code->tier == from)
        return NULL;
    report_text(report,
                "In %s, `%s` began as %s, and became %s during call %u, in %u compilation%s.",
                curve->name, method->name, from->title, best->code->tier->title,
                best->iteration + 1, count, plural(count));
    return from;
}

/* Says what lay behind the Curve's warm-up, adds the cause, and returns the tier or NULL. */
static const JitTier *add_cause(Report *report, const Warmup *warmup, const Curve *curve,
                                double share)
{
    const HotMethod *method = curve_early_method(curve);
    const Stint *stint = method ? hot_method_costliest_stint(method, curve) : NULL;
    const JitTier *tier = stint ? stint->tier : NULL;
    if (stint)
        name_stint(report, curve, method, stint);
    else if (method)
        tier = name_compilations(report, warmup->sides[curve->side].logged->runtime, curve, method);
    if (!tier && method)
        report_text(report, "No change of tier in a hot method accounts for the warm-up of %s.",
                    curve->name);
    json_object *cause = document_add_cause(report, "warmup", tier ? method->name : NULL, share);
    json_set_text(cause, "side", curve->name);
    if (tier)
        json_set_text(cause, "tier", tier->name);
    return tier;
}

/* The method's early tier against its last, in one run. */
static void show_own_tiers(Report *report, const Warmup *warmup, const Curve *curve,
                           const JitTier *tier)
{
    const HotMethod *method = curve_early_method(curve);
    const JitCode *early = hot_method_code(method, tier),
                  *last = hot_method_last_stint(method)->code;
    if (!early || !last || !early->bytes || !last->bytes || early->tier == last->tier)
        return;
    g_autoptr(JitDiff) diff = jit_diff_new(view_of(warmup, curve), view_of(warmup, curve));
    if (!diff)
        return;
    report_heading(report, "`%s`, before and after its promotion", method->name);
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
    return times_sum(times_slice(curve_typical(contrast->curves[1]), 0, contrast->early_end)) -
           times_sum(times_slice(curve_typical(contrast->curves[0]), 0, contrast->early_end));
}

static void show_both_sides(Report *report, const Warmup *warmup, const Contrast *contrast,
                            const HotMethod *method, const JitTier *only)
{
    guint blocks = report->blocks->len;
    report_heading(report, "The code of `%s`", method->name);
    if (!explain_method_tier(report, view_of(warmup, contrast->curves[0]),
                             view_of(warmup, contrast->curves[1]), method->identity, only))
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

static void note_last_tier(Report *report, const Curve *curve)
{
    const HotMethod *method = curve_late_method(curve);
    const Stint *last = method ? hot_method_last_stint(method) : NULL;
    if (!last || last->tier->last)
        return;
    report_note(report,
                "The timings of %s %s, but `%s` had not reached its last tier: it still ran as "
                "%s (%s) after %u calls. A longer run may change its speed; try %u iterations.",
                curve->name, curve->steadiness->side.shape == SHAPE_FLAT ? "are flat" : "level off",
                method->name, last->tier->title, last->tier->name, last->to,
                MAX(4 * last->to, 200));
}

static void note_missing_tiers(Report *report, const Warmup *warmup, guint index)
{
    const WarmupSide *side = &warmup->sides[index];
    const LoggedRun *run = side->logged;
    const Curve *curve = warmup_curve(warmup, index);
    if (side->no_tiers)
        report_note(report, "The tiers of %s are not named, since its logged run failed: %s",
                    side->name, side->no_tiers);
    else if (!run && side->subject && curve->steadiness->side.shape != SHAPE_FLAT)
        report_note(report,
                    "The tiers of %s are not named: it does not run on .NET, HotSpot, Node, "
                    "PyPy or Julia.",
                    side->name);
    else if (run && run->log->codes->len == 0)
        report_note(report, "%s wrote no compile log for %s, so its tiers are not named.%s",
                    run->runtime->name, side->name,
                    run->runtime->kind == RUNTIME_NODE ? " It needs a writable working folder."
                                                       : "");
    else if (run && curve->methods->len == 0)
        report_note(report,
                    "No compiled method was hot in %s. Its iterations ran in an interpreter or "
                    "in native code, waited, or were too brief to sample.",
                    side->name);
    if (run && run->log->cut_off)
        report_note(report, "The compile log of %s was cut off, and read as far as it goes.",
                    side->name);
}

/* Two labels of one process: do they end in the same instructions? */
static void compare_labels(Report *report, const Warmup *warmup, const Contrast *contrast)
{
    const JitCode *codes[2];
    for (guint i = 0; i < 2; i++) {
        const HotMethod *method = curve_late_method(contrast->curves[i]);
        codes[i] = method ? hot_method_last_stint(method)->code : NULL;
        if (!codes[i])
            return;
    }
    const char *first = contrast->curves[0]->name, *second = contrast->curves[1]->name;
    if (codes[0] == codes[1]) {
        report_text(report,
                    "%s and %s run one and the same compilation of `%s`, so only their data "
                    "can differ.",
                    first, second, codes[0]->method);
        return;
    }
    g_autoptr(JitDiff) diff = codes[0]->bytes && codes[1]->bytes
                                  ? jit_diff_new(view_of(warmup, contrast->curves[0]),
                                                 view_of(warmup, contrast->curves[1]))
                                  : NULL;
    if (!diff) {
        report_text(
            report,
            "The compile log lacks the machine code of `%s` or `%s`, so it was not compared.",
            codes[0]->method, codes[1]->method);
        return;
    }
    FunctionPair pair = jit_diff_compare(diff, codes[0], codes[1]);
    bool changed = pair.status == FUNCTION_CHANGED;
    json_set_text(document_add_function(report, &pair), "against", codes[0]->method);
    report_text(report, "%s (`%s`) and %s (`%s`) %s%s.", first, codes[0]->method, second,
                codes[1]->method,
                pair.change == CHANGE_UNSURE ? "may or may not run the same machine code: "
                : changed                    ? "run different machine code: "
                                             : "run the same machine code, at two addresses",
                change_phrase(pair.change));
    if (changed)
        explain_jit_codes(report, diff, codes[0], codes[1]);
    else if (verdict_differs(&contrast->steady) || contrast->spread.apart)
        explain_loops(report, &pair);
}

/* Against the other side's code in that tier, or if it has none, against the final tier. */
static void show_cause(Report *report, const Warmup *warmup, const Contrast *contrast,
                       const Curve *curve, const JitTier *tier)
{
    guint blocks = report->blocks->len;
    if (warmup->side_count == 2)
        show_both_sides(report, warmup, contrast, curve_early_method(curve), tier);
    const Block *last = report->blocks->pdata[report->blocks->len - 1];
    if (report->blocks->len == blocks || last->kind != BLOCK_SIDE_BY_SIDE)
        show_own_tiers(report, warmup, curve, tier);
}

static void explain_contrast_cause(Report *report, const Warmup *warmup, const Contrast *contrast)
{
    const Curve *curve;
    double share = blame_warmup(contrast, early_difference_s(contrast), &curve);
    const JitTier *tier = share > 0 ? add_cause(report, warmup, curve, share) : NULL;
    const HotMethod *late = curve_late_method(contrast->curves[1]);
    if (tier)
        show_cause(report, warmup, contrast, curve, tier);
    if (warmup->side_count == 1)
        compare_labels(report, warmup, contrast);
    else if (late && verdict_differs(&contrast->steady))
        show_both_sides(report, warmup, contrast, late, NULL);
}

void explain_warmup_tiers(Report *report, const Warmup *warmup)
{
    explain_stints(report, warmup);
    for (guint i = 0; i < warmup->contrasts->len; i++)
        explain_contrast_cause(report, warmup, &g_array_index(warmup->contrasts, Contrast, i));
    const Curve *only = warmup->curves->len == 1 ? warmup->curves->pdata[0] : NULL;
    if (only && only->methods && starts_slow(only)) {
        const JitTier *tier = add_cause(report, warmup, only, 1);
        if (tier)
            show_cause(report, warmup, NULL, only, tier);
    }
    for (guint i = 0; i < warmup->curves->len; i++)
        note_last_tier(report, warmup->curves->pdata[i]);
    for (guint side = 0; side < warmup->side_count; side++)
        note_missing_tiers(report, warmup, side);
    document_hot_methods(report, warmup);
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
        const JitTier *tier = add_cause(report, warmup, curve, share);
        if (explained == 0)
            explain_curves(report, warmup);
        if (tier)
            show_cause(report, warmup, contrast, curve, tier);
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
