/* The changes, flips and levels of several benchmarks. */
#include "explain/trend.h"

#include "explain/verdict.h"
#include "report/prose.h"
#include <math.h>

static Tone change_tone(const Change *change)
{
    if (change->undone)
        return TONE_QUIET;
    return change->provisional ? TONE_WARNING : change->worse ? TONE_BAD : TONE_GOOD;
}

static void add_change_row(Table *table, const TrendEntry *entry, const Change *change)
{
    const Trend *trend = entry->trend;
    Verdict bounds = {.low = change->ratio.low, .high = change->ratio.high};
    table_cell(table, TONE_PLAIN, "%s", entry->label);
    table_cell(table, change_tone(change), "%s%s", change_size_label(change).text,
               change->provisional ? "?" : "");
    table_cell(table, TONE_QUIET, "%s",
               isfinite(bounds.high) ? verdict_interval(&bounds).text : "");
    table_cell(table, TONE_PLAIN, "%s", trend_value_label(trend, change->after).text);
    table_cell(table, TONE_PLAIN, "`%s..%s`", trend_point_label(trend, change->earliest - 1).text,
               trend_point_label(trend, change->latest).text);
}

static void remark_on(GString *out, const TrendEntry *entry, const Change *change)
{
    const Trend *trend = entry->trend;
    g_autoptr(GString) remark = g_string_new(NULL);
    guint since = trend->count - change->index;
    if (change->provisional)
        g_string_append_printf(remark, " and is provisional, with %u point%s so far", since,
                               plural(since));
    if (change->gradual)
        g_string_append(remark, " and is gradual, so no one commit may be the cause");
    if (change->undoes >= 0)
        g_string_append_printf(
            remark, " and undoes the %s of %s", change->worse ? "gain" : "loss",
            trend_point_label(trend, trend_change(trend, change->undoes)->index).text);
    g_autofree char *name = prose_printf("`%s`", entry->label);
    if (remark->len)
        g_string_append_printf(out, "%s%s: the %s at %s%s.", out->len ? "\n" : "", name,
                               change_size_label(change).text,
                               trend_point_label(trend, change->index).text,
                               remark->str + strlen(" and"));
}

void explain_changes(Report *report, const TrendEntry *entries, guint count)
{
    Table *table = NULL;
    g_autoptr(GString) remarks = g_string_new(NULL);
    for (const TrendEntry *entry = entries; entry < entries + count; entry++)
        for (guint i = entry->first_change; i < entry->trend->changes->len; i++) {
            if (!table)
                table = report_table(report, "lrrrl", "benchmark", "change", "interval", "after",
                                     "commits");
            add_change_row(table, entry, trend_change(entry->trend, i));
            remark_on(remarks, entry, trend_change(entry->trend, i));
        }
    if (remarks->len)
        report_text(report, "%s", remarks->str);
}

void explain_flips(Report *report, const TrendEntry *entry)
{
    const Trend *trend = entry->trend;
    for (guint i = 0; i < trend->flips->len; i++) {
        const Flip *flip = &g_array_index(trend->flips, Flip, i);
        g_autofree char *when =
            flip->end - flip->start == trend->count
                ? g_strdup("")
                : g_strdup_printf(" from %s to %s", trend_point_label(trend, flip->start).text,
                                  trend_point_label(trend, flip->end - 1).text);
        report_text(report, "`%s` flips between two levels%s: %s and %s (%s), switching %u times.",
                    entry->label, when, trend_value_label(trend, flip->low).text,
                    trend_value_label(trend, flip->high).text,
                    format_change(flip->high / flip->low).text, flip->switches)
            ->tone = TONE_WARNING;
    }
}

static void add_overview_row(Table *table, const TrendEntry *entry, double threshold)
{
    const Trend *trend = entry->trend;
    const Segment *first = &g_array_index(trend->segments, Segment, 0);
    const Segment *now = first + trend->segments->len - 1;
    Change overall = {.before = first->level,
                      .after = now->level,
                      .ratio = {now->level / first->level},
                      .worse =
                          (now->level > first->level) != trend->series->measure.higher_is_better};
    overall.undone = fabs(overall.ratio.estimate - 1) < threshold;
    bool judged = trend->count >= TREND_FEWEST_POINTS;
    table_cell(table, TONE_PLAIN, "%s", entry->label);
    table_cell(table, TONE_PLAIN, "%u", trend->count);
    table_cell(table, TONE_PLAIN, "%s",
               trend_value_label(trend, trend->values[trend->count - 1]).text);
    table_cell(table, TONE_PLAIN, "%s", trend_value_label(trend, now->level).text);
    table_cell(table, TONE_QUIET, "%s",
               judged && now->level ? format_percent(now->noise / fabs(now->level)).text : "");
    table_cell(table, TONE_QUIET, "%u", trend->spikes);
    if (now == first)
        table_cell(table, TONE_QUIET, "%s",
                   !judged             ? "too few"
                   : trend->flips->len ? "flips"
                                       : "flat");
    else
        table_cell(table, change_tone(&overall), "%s", change_size_label(&overall).text);
}

void explain_overview(Report *report, const TrendEntry *entries, guint count, double threshold)
{
    report_heading(report, "All benchmarks");
    Table *table = report_table(report, "lrrrrrr", "benchmark", "commits", "latest", "level",
                                "noise", "spikes", "overall");
    for (guint i = 0; i < count; i++)
        add_overview_row(table, &entries[i], threshold);
}
