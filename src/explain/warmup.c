#include "explain/warmup.h"

#include "explain/verdict.h"
#include "stats/summary.h"

#include <math.h>

enum { MAX_POINTS = 300, MAX_TRACES = 6 };

static const Contrast *contrast_at(const Warmup *warmup, guint index)
{
    return &g_array_index(warmup->contrasts, Contrast, index);
}

/* "iteration 81, after 1.80 s" */
static Label steady_from_label(const Curve *curve)
{
    const Course *course = &curve->steadiness->side;
    Label label = {"the start"};
    if (course->shape == SHAPE_UNSTEADY)
        label = (Label){"never"};
    else if (course->shape != SHAPE_FLAT)
        g_snprintf(label.text, sizeof label.text, "iteration %u, after %s", course->steady_from,
                   format_seconds(curve_elapsed_s(curve, course->steady_from)).text);
    return label;
}

static char *steady_phrase(const Contrast *contrast)
{
    const Curve *curve = contrast->curves[contrast->cut_curve];
    const HotMethod *method = curve_late_method(curve);
    switch (contrast->cut) {
    case CUT_STILL_CHANGING:
        return g_strdup("inconclusive, since the runs end too soon");
    case CUT_ENDS_FIRST:
        return g_strdup_printf("inconclusive, since %s ends before %s is steady", curve->name,
                               contrast->curves[!contrast->cut_curve]->name);
    case CUT_EARLY_TIER:
        return g_strdup_printf("inconclusive, since the runs end while `%s` is still %s",
                               method->name, hot_method_last_stint(method)->tier->title);
    default:
        return verdict_phrase(&contrast->steady, METRIC_WALL);
    }
}

static Label early_span(guint end)
{
    Label label = {"Early and steady alike"};
    if (end == 1)
        label = (Label){"Early, in the first iteration"};
    else if (end > 1)
        g_snprintf(label.text, sizeof label.text, "Early, in the first %u iterations", end);
    return label;
}

static void explain_overtaking(Report *report, const Contrast *contrast)
{
    const Curve *winner = contrast->curves[contrast->winner];
    const Curve *loser = contrast->curves[!contrast->winner];
    bool beyond = contrast->overtaken_at > curve_typical(winner).count;
    if (contrast->overtaken_at > 0)
        report_text(report, "%s starts behind, and overtakes %s after %s%.0f calls%s.",
                    winner->name, loser->name, beyond ? "about " : "", contrast->overtaken_at,
                    beyond ? ", if both keep their steady times" : "");
    else if (verdict_differs(&contrast->early) && contrast->steady.word == VERDICT_SAME)
        report_text(report,
                    "%s loses %s in warming up, and has no steady gain to make that up with.",
                    loser->name, format_seconds(fabs(contrast_excess_s(contrast))).text);
}

static void document_contrast(Report *report, const Contrast *contrast, bool aside)
{
    static const char *const cuts[] = {NULL, "still-changing", "ends-first", "early-tier"};
    VerdictKey key = {contrast->curves[1]->name, metric_info(METRIC_WALL)->name, "early",
                      .aside = aside};
    json_object *early = document_add_comparison(report, key, &contrast->early);
    key.phase = "steady";
    json_object *steady = document_add_comparison(report, key, &contrast->steady);
    json_set_text(early, "against", contrast->curves[0]->name);
    json_set_text(steady, "against", contrast->curves[0]->name);
    json_set_integer(early, "iterations", contrast->early_end);
    json_set_bool(steady, "varies_between_processes", contrast->spread.apart);
    if (contrast->cut)
        json_set_text(steady, "cut_short", cuts[contrast->cut]);
    if (contrast->overtaken_at > 0) {
        json_object *overtaking = json_ensure_object(steady, "overtakes");
        json_set_text(overtaking, "name", contrast->curves[contrast->winner]->name);
        json_set_integer(overtaking, "after_calls", fmin(contrast->overtaken_at, 1e18));
    }
}

void explain_contrast(Report *report, const Contrast *contrast, bool aside)
{
    const char *name = contrast->curves[1]->name, *other = contrast->curves[0]->name;
    g_autofree char *against =
        g_str_equal(other, "OLD") ? g_strdup("") : g_strdup_printf(" (against %s)", other);
    g_autofree char *early = verdict_phrase(&contrast->early, METRIC_WALL);
    g_autofree char *steady = steady_phrase(contrast);
    bool flat = contrast->early_end == 0, wanders = false;
    for (guint i = 0; i < 2; i++)
        wanders |= !contrast->cut && contrast->curves[i]->steadiness->side.shape == SHAPE_UNSTEADY;
    g_autofree char *first = g_strdup_printf(
        "%s, %s is %s%s.", early_span(contrast->early_end).text, name, early, against);
    g_autofree char *second = g_strdup_printf(
        "%s, %s is %s.", wanders ? "Later, without a steady state" : "Once steady", name, steady);
    if (aside) {
        report_text(report, "%s %s", first, flat ? "" : second);
    } else {
        report_answer(report, verdict_tone(&contrast->early), "%s", first);
        if (!flat)
            report_answer(report, verdict_tone(&contrast->steady), "%s", second);
    }
    if (!aside || contrast->overtaken_at > 0)
        explain_overtaking(report, contrast);
    document_contrast(report, contrast, aside);
}

static void explain_alone(Report *report, const Curve *curve)
{
    const Course *course = &curve->steadiness->side;
    Label level = format_seconds(course->level), from = steady_from_label(curve);
    const double *times = curve_typical(curve).values;
    if (course->shape == SHAPE_FLAT)
        report_answer(report, TONE_PLAIN, "%s is flat, at %s an iteration.", curve->name,
                      level.text);
    else if (course->shape == SHAPE_UNSTEADY)
        report_answer(report, TONE_WARNING, "%s is unsteady: it keeps to no level.", curve->name);
    else if (course->shape == SHAPE_WARMUP)
        report_answer(report, TONE_PLAIN,
                      "%s warms up. It starts at %s an iteration, and is steady at %s from %s.",
                      curve->name, format_seconds(times[0]).text, level.text, from.text);
    else
        report_answer(report, TONE_BAD,
                      "%s slows down. It gets to %s an iteration, but is steady at %s from %s.",
                      curve->name,
                      format_seconds(quantile_of(times, course->steady_from, 0.1)).text, level.text,
                      from.text);
}

/* "9 warmup, 1 flat" */
static char *process_classes(const Curve *curve)
{
    GString *text = g_string_new(NULL);
    guint counts[SHAPE_UNSTEADY + 1] = {0}, disturbed = 0;
    for (guint p = 0; p < curve->laps->len; p++) {
        counts[curve_course(curve, p)->shape]++;
        disturbed += curve_course(curve, p)->disturbed;
    }
    for (Shape shape = 0; shape < G_N_ELEMENTS(counts); shape++)
        if (counts[shape])
            g_string_append_printf(text, "%s%u %s", text->len ? ", " : "", counts[shape],
                                   shape_name(shape));
    if (disturbed)
        g_string_append_printf(text, " (%u with noise)", disturbed);
    return g_string_free(text, false);
}

static void explain_classes(Report *report, const Warmup *warmup)
{
    Table *table =
        report_table(report, "lllrrl", "", "class", "steady from", "first", "steady", "processes");
    for (guint i = 0; i < warmup->curves->len; i++) {
        const Curve *curve = warmup->curves->pdata[i];
        const Course *course = &curve->steadiness->side;
        g_autofree char *classes = process_classes(curve);
        table_cell(table, TONE_PLAIN, "%s", curve->name);
        table_cell(table, course->shape >= SHAPE_SLOWDOWN ? TONE_WARNING : TONE_PLAIN, "%s",
                   shape_name(course->shape));
        table_cell(table, TONE_PLAIN, "%s", steady_from_label(curve).text);
        table_cell(table, TONE_PLAIN, "%s", format_seconds(curve_typical(curve).values[0]).text);
        table_cell(table, TONE_PLAIN, "%s", format_seconds(course->level).text);
        table_cell(table, TONE_QUIET, "%s", classes);
    }
}

/* A first iteration can take a thousand times the rest, and would flatten the picture. */
static double chart_ceiling(const Warmup *warmup, guint curves, bool *clipped)
{
    double ceiling = 0, highest = 0;
    for (guint i = 0; i < curves; i++) {
        Times typical = curve_typical(warmup->curves->pdata[i]);
        ceiling = fmax(ceiling, 3 * quantile_of(typical.values, typical.count, 0.9));
        highest = fmax(highest, quantile_of(typical.values, typical.count, 1));
    }
    *clipped = highest > ceiling;
    return ceiling;
}

void chart_times(Chart *chart, const char *name, Times times, double ceiling)
{
    Trace *trace = chart_trace(chart, name, TRACE_LINE);
    /* The start, where most happens, is drawn in full. */
    for (guint i = 0, step; i < times.count; i += step) {
        step = MIN(i / 8, times.count / MAX_POINTS) + 1;
        trace_add(trace, (Point){i, fmin(times_median(times_slice(times, i, i + step)), ceiling)});
    }
}

void explain_curves(Report *report, const Warmup *warmup)
{
    bool clipped;
    guint curves = MIN(warmup->curves->len, MAX_TRACES);
    double ceiling = chart_ceiling(warmup, curves, &clipped);
    g_autofree char *title =
        g_strdup_printf("Median time of each iteration%s%s", clipped ? ", cut off at " : "",
                        clipped ? format_seconds(ceiling).text : "");
    Chart *chart = report_chart(report, title, "iteration", UNIT_SECONDS);
    for (guint c = 0; c < curves; c++) {
        const Curve *curve = warmup->curves->pdata[c];
        chart_times(chart, curve->name, curve_typical(curve), ceiling);
        const Course *course = &curve->steadiness->side;
        g_autofree char *mark = g_strdup_printf("%s steady", curve->name);
        if (course->shape == SHAPE_WARMUP || course->shape == SHAPE_SLOWDOWN)
            chart_mark(chart, course->steady_from, mark);
    }
}

static bool in_a_contrast(const Warmup *warmup, const Curve *curve)
{
    for (guint i = 0; i < warmup->contrasts->len; i++)
        if (contrast_at(warmup, i)->curves[0] == curve ||
            contrast_at(warmup, i)->curves[1] == curve)
            return true;
    return false;
}

static void document_processes(Report *report, const Warmup *warmup)
{
    for (guint side = 0; side < warmup->side_count && warmup->sides[side].subject; side++) {
        g_autoptr(GArray) walls = dataset_values(warmup->dataset, side, METRIC_WALL);
        document_add_result(report, recipe_command(warmup->sides[side].subject->recipe),
                            (const double *)walls->data, walls->len);
    }
}

/* The causes are worded beside their evidence, but read best straight after the verdicts. */
static void raise_answers(Report *report, guint to)
{
    for (guint i = to; i < report->blocks->len; i++)
        if (((const Block *)report->blocks->pdata[i])->kind == BLOCK_ANSWER)
            g_ptr_array_insert(report->blocks, to++, g_ptr_array_steal_index(report->blocks, i));
}

void explain_warmup(Report *report, const Warmup *warmup)
{
    for (guint i = 0; i < warmup->contrasts->len; i++)
        explain_contrast(report, contrast_at(warmup, i), false);
    for (guint i = 0; i < warmup->curves->len; i++)
        if (!in_a_contrast(warmup, warmup->curves->pdata[i]))
            explain_alone(report, warmup->curves->pdata[i]);
    guint after_verdicts = report->blocks->len;
    explain_classes(report, warmup);
    explain_curves(report, warmup);
    explain_tiers(report, warmup);
    raise_answers(report, after_verdicts);
    explain_warmup_notes(report, warmup);
    document_processes(report, warmup);
    document_series(report, warmup);
    document_hot_methods(report, warmup);
}
