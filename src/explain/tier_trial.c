#include "explain/warmup.h"

#include "explain/verdict.h"
#include <math.h>

static const char *outcome_name(const TierRow *row)
{
    static const char *const names[] = {"measured", "no-place", "failed", "too-slow", "no-effect"};
    return names[row->tried];
}

static char *row_remark(const TierTrial *trial, const TierRow *row)
{
    switch (row->tried) {
    case TRIED_NO_PLACE:
        return g_strdup("not tried: the command does not name the runtime");
    case TRIED_FAILED:
        return g_strdup("failed; this version may lack it");
    case TRIED_TOO_SLOW:
        return g_strdup_printf("stopped after %s", format_seconds(trial->limit_s).text);
    case TRIED_IN_VAIN:
        return g_strdup(row->effect == EFFECT_NOT_SEEN ? "the log shows no effect"
                                                       : "nothing to change");
    default:
        return g_strdup(row->setting ? row->setting->purpose : "");
    }
}

static void add_row(Table *table, const TierTrial *trial, const TierRow *row)
{
    g_autofree char *remark = row_remark(trial, row);
    table_cell(table, TONE_PLAIN, "%s", row->setting ? row->setting->words : "defaults");
    if (row->curve) {
        const Course *course = &row->curve->steadiness->side;
        table_cell(table, TONE_PLAIN, "%s", format_seconds(row->outside_s).text);
        table_cell(table, TONE_PLAIN, "%s",
                   course->shape == SHAPE_UNSTEADY ? "never"
                   : course->shape == SHAPE_FLAT
                       ? "at once"
                       : format_seconds(curve_elapsed_s(row->curve, course->steady_from)).text);
        table_cell(table, TONE_PLAIN, "%s", format_seconds(course->level).text);
        table_cell(table, row == trial->pick ? TONE_GOOD : TONE_PLAIN, "%s",
                   format_seconds(row->wall_s).text);
    }
    for (guint i = 0; !row->curve && i < 4; i++)
        table_cell(table, TONE_QUIET, "-");
    table_cell(table, row->curve ? TONE_QUIET : TONE_WARNING, "%s", remark);
}

static void document_row(json_object *entry, const TierRow *row)
{
    json_set_text(entry, "setting", row->setting ? row->setting->words : "defaults");
    json_set_text(entry, "outcome", outcome_name(row));
    json_set_bool(entry, "took_effect", row->effect == EFFECT_SEEN);
    if (!row->curve)
        return;
    const Course *course = &row->curve->steadiness->side;
    json_set_text(entry, "class", shape_name(course->shape));
    json_set_number(entry, "startup", row->outside_s);
    json_set_number(
        entry, "steady_from_seconds",
        course->shape == SHAPE_UNSTEADY ? NAN : curve_elapsed_s(row->curve, course->steady_from));
    json_set_number(entry, "steady_time", course->level);
    json_set_number(entry, "whole", row->wall_s);
}

static void explain_estimates(Report *report, const TierTrial *trial)
{
    for (guint i = 0; i < trial->warmup->curves->len; i++) {
        const Curve *curve = trial->warmup->curves->pdata[i];
        for (guint m = 0;
             &trial->warmup->sides[curve->side] == trial->side && m < curve->methods->len; m++) {
            const HotMethod *method = curve->methods->pdata[m];
            if (isnan(method->saved_s))
                continue;
            report_text(report,
                        "Estimate: promoting `%s` once it had run for as long as compiling it "
                        "takes (roughly %s), rather than by call count, would have saved %s%s.",
                        method->name, format_seconds(method->compile_s).text,
                        method->saved_s > 0 ? "about " : "nothing",
                        method->saved_s > 0 ? format_seconds(method->saved_s).text : "");
        }
    }
}

/* Returns the words to use, or NULL. */
static const char *explain_advice(Report *report, const TierTrial *trial)
{
    const char *name = trial->side->name;
    if (!trial->pick) {
        report_answer(report, TONE_PLAIN,
                      "Keep the defaults for %s: no setting shortened its runs.", name);
        return NULL;
    }
    const char *words = trial->pick->setting->words;
    g_autofree char *whole = verdict_phrase(&trial->whole, METRIC_WALL);
    if (trial->whole.word != VERDICT_FASTER) {
        report_answer(report, TONE_PLAIN,
                      "Keep the defaults for %s. `%s` looked best, but fresh runs "
                      "did not confirm a gain (%s, %s).",
                      name, words, verdict_word_name(trial->whole.word),
                      verdict_interval(&trial->whole).text);
        return NULL;
    }
    const GArray *contrasts = trial->confirmation->contrasts;
    const Verdict *steady = contrasts->len ? &g_array_index(contrasts, Contrast, 0).steady : NULL;
    g_autofree char *later =
        !steady || isinf(steady->high)
            ? g_strdup("")
            : g_strdup_printf(
                  " Its steady time changes by %s%s.", verdict_interval(steady).text,
                  steady->word == VERDICT_SLOWER ? ", so longer runs may prefer the defaults" : "");
    report_answer(report, TONE_GOOD, "Use `%s` for %s: on fresh runs the whole program is %s.%s",
                  words, name, whole, later);
    return words;
}

void explain_tier_trial(Report *report, const TierTrial *trial)
{
    const Runtime *runtime = trial->side->logged->runtime;
    json_object *entry = json_append_object(report->document, "tiering");
    json_set_text(entry, "name", trial->side->name);
    json_set_text(entry, "runtime", runtime->name);
    report_heading(report, "%s under other settings of %s", trial->side->name, runtime->name);
    Table *table = report_table(report, "lrrrrl", "setting", "start-up", "to steady", "steady",
                                "whole run", "");
    for (guint i = 0; i < trial->rows->len; i++) {
        const TierRow *row = &g_array_index(trial->rows, TierRow, i);
        add_row(table, trial, row);
        document_row(json_append_object(entry, "settings"), row);
    }
    guint runs = trial->screening->sides[0].runs;
    report_text(report,
                "Medians of %u process%s. Each setting with figures took effect, by the "
                "compile log.",
                runs, runs == 1 ? "" : "es");
    explain_estimates(report, trial);
    const char *words = explain_advice(report, trial);
    json_set_text(entry, "use", words ? words : "defaults");
}
