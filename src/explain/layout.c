#include "explain/layout.h"

#include "explain/verdict.h"
#include "stats/summary.h"
#include <math.h>

/* "6.0% slower", "the same" or "inconclusive". */
static char *short_phrase(const Verdict *verdict, Metric metric)
{
    char *phrase = verdict_phrase(verdict, metric);
    phrase[strcspn(phrase, ",")] = 0;
    return phrase;
}

static const char *conclusion(const LayoutStudy *study)
{
    const Verdict *across = &study->across;
    if (study->layout_share > 0 && study->code_share > 0)
        return "Part of the difference is the change, and the rest is the luck of its layout";
    if (study->layout_share > 0 && verdict_differs(across))
        return "The luck of the layout reverses what the change does";
    if (study->layout_share > 0)
        return across->word == VERDICT_SAME
                   ? "The cause is the layout, not the change"
                   : "That rules out the as-built figure, so layout is a cause";
    if (study->layout_matters)
        return verdict_differs(across) ? "As built, the luck of the layout hides some of the change"
                                       : "The layouts as built are not typical";
    if (verdict_differs(across))
        return "The difference is in the code, not in its layout";
    if (across->word == VERDICT_SAME && !verdict_differs(&study->as_built))
        return "The change costs nothing, whatever the layout";
    return verdict_differs(&study->as_built) ? "That does not yet tell the change from its layout"
                                             : "More layouts would narrow that";
}

static void explain_answer(Report *report, const LayoutStudy *study, const char *movement)
{
    g_autofree char *built = short_phrase(&study->as_built, study->metric);
    g_autofree char *across = short_phrase(&study->across, study->metric);
    if (study->as_built.word == VERDICT_INCONCLUSIVE && isfinite(study->as_built.high)) {
        g_free(built);
        built = g_strdup_printf("about %s", format_change(study->as_built.ratio).text);
    }
    if (study->as_built.word == VERDICT_SAME) {
        g_free(built);
        built = g_strdup("no different");
    }
    bool blames_layout = study->layout_share > 0 && movement;
    report_answer(report, verdict_tone(&study->across),
                  "%s is %s as built, %s %s across %u layouts (%s). %s%s%s.", study->labels[1],
                  built, study->layout_matters ? "but" : "and", across, study->across.samples,
                  verdict_interval(&study->across).text, conclusion(study),
                  blames_layout ? ": " : "", blames_layout ? movement : "");
    if (study->layout_share > 0 && study->code_share > 0)
        report_text(report, "The code accounts for %.0f%% of the as-built difference.",
                    100 * study->code_share);
    if (study->across.word == VERDICT_INCONCLUSIVE && study->stop != STOP_INTERRUPTED)
        report_text(report, "For a narrower interval, raise %s.",
                    study->forced ? "`--layouts`" : "`--max-time` or give `--layouts`");
}

/* How many of the side's variants it did worse than, as built. */
static guint beaten_by(const LayoutStudy *study, guint side)
{
    guint count = 0;
    for (guint i = 0; i < study->values[side]->len; i++)
        count += g_array_index(study->values[side], double, i) < study->as_built_value[side];
    return count;
}

static void explain_positions(Report *report, const LayoutStudy *study)
{
    Unit unit = metric_info(study->metric)->unit;
    Table *table = report_table(report, "lrrrrl", "", "as built", "mean of layouts", "lowest",
                                "highest", "as built is");
    Distribution *distribution = report_distribution(report, unit);
    for (guint side = 0; side < 2; side++) {
        const double *values = (const double *)study->values[side]->data;
        Summary summary = summary_of(values, study->values[side]->len);
        double cells[] = {study->as_built_value[side], summary.mean, summary.min, summary.max};
        table_cell(table, TONE_PLAIN, "%s", study->labels[side]);
        for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
            table_cell(table, TONE_PLAIN, "%s", format_value(cells[i], unit).text);
        table_cell(table, TONE_PLAIN, "%s than %u of %zu",
                   unit == UNIT_SECONDS ? "slower" : "higher", beaten_by(study, side),
                   summary.count);
        distribution_add(distribution, study->labels[side], values, summary.count)->marked =
            study->as_built_value[side];
    }
}

static void explain_spread(Report *report, LayoutSpread spread)
{
    const char *names[] = {"layout", "placement",
                           isnan(spread.placement) ? "placement and noise" : "noise"};
    double parts[] = {spread.layout, spread.placement, spread.noise}, total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        total += isnan(parts[i]) ? 0 : parts[i] * parts[i];
    if (!(total > 0))
        return;
    Table *table =
        report_table(report, "lrr", "spread of one run", "std. dev.", "share of variance");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (isnan(parts[i]))
            continue;
        table_cell(table, TONE_PLAIN, "%s", names[i]);
        if (parts[i] > 0) {
            table_cell(table, TONE_PLAIN, "%s", format_percent(parts[i]).text);
            table_cell(table, TONE_PLAIN, "%.0f%%", 100 * parts[i] * parts[i] / total);
        } else {
            table_cell(table, TONE_QUIET, "not seen");
            table_cell(table, TONE_QUIET, "-");
        }
    }
}

static void explain_best(Report *report, const LayoutStudy *study)
{
    const BestLayout *best = &study->best;
    if (!best->options)
        return;
    g_autofree char *phrase = verdict_phrase(&best->verdict, study->metric);
    if (best->verdict.word != VERDICT_FASTER) {
        report_text(report,
                    "The layout of %s that looked best (seed %u) was not confirmed: on fresh runs "
                    "against %s as built it is %s.",
                    study->labels[1], best->seed, study->labels[1], phrase);
        return;
    }
    report_text(report,
                "The best layout of %s has seed %u. On fresh runs against %s as built it is %s. To "
                "get it, compile with `-ffunction-sections -fdata-sections` and link with:",
                study->labels[1], best->seed, study->labels[1], phrase);
    report_verbatim(report, "%s", best->options);
}

static void document_details(json_object *entry, const LayoutStudy *study)
{
    json_set_number(entry, "code_share", study->code_share);
    json_set_number(entry, "layout_share", study->layout_share);
    document_set_verdict(json_ensure_object(entry, "as_built"), &study->as_built);
    json_set_integer(entry, "functions", study->functions);
    json_set_integer(entry, "moved", study->moved);
    json_object *spread = json_ensure_object(entry, "spread");
    json_set_number(spread, "layout", study->spread.layout);
    json_set_number(spread, "placement", study->spread.placement);
    json_set_number(spread, "noise", study->spread.noise);
    for (guint i = 0; i < study->seeds->len; i++)
        json_object_array_add(json_ensure_array(entry, "seeds"),
                              json_object_new_int64(g_array_index(study->seeds, guint32, i)));
    for (guint side = 0; side < 2; side++) {
        json_object *item = json_append_object(entry, "sides");
        json_set_number(item, "as_built", study->as_built_value[side]);
        json_object_object_add(
            item, "values", json_numbers((double *)study->values[side]->data, study->seeds->len));
    }
    if (study->best.options) {
        json_object *best = json_ensure_object(entry, "best");
        json_set_integer(best, "seed", study->best.seed);
        json_set_text(best, "options", study->best.options);
        document_set_verdict(best, &study->best.verdict);
    }
}

void explain_layouts(Report *report, const LayoutStudy *study, const char *movement)
{
    if (study->obstacle) {
        report_note(
            report, "Layouts were not varied, so the verdict is for the files as built: %s.",
            study->stop == STOP_INTERRUPTED ? "the study was interrupted" : study->obstacle);
        return;
    }
    report_heading(report, "Across layouts");
    explain_answer(report, study, movement);
    explain_positions(report, study);
    explain_spread(report, study->spread);
    report_text(report,
                "The variants hold the same code; in one of %s, %u of %u functions had moved.",
                study->labels[1], study->moved, study->functions)
        ->tone = TONE_QUIET;
    explain_best(report, study);
    for (guint i = 0; i < study->notes->len; i++) {
        guint first; /* sides that share a build have the same notes */
        g_ptr_array_find_with_equal_func(study->notes, study->notes->pdata[i], g_str_equal, &first);
        if (first == i)
            report_note(report, "%s", (char *)study->notes->pdata[i]);
    }

    VerdictKey key = {study->name, metric_info(study->metric)->name, .scope = "layouts",
                      .aside = !study->forced};
    json_object *entry = document_add_comparison(report, key, &study->across);
    json_set_integer(entry, "pairs", study->across.pairs);
    document_details(json_ensure_object(entry, "layouts"), study);
}
