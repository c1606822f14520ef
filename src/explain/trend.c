#include "explain/trend.h"

#include "explain/benchmarks.h"
#include "import/spelling.h"
#include "report/prose.h"
#include <math.h>

#define TERMINAL_CHARTS 3

typedef struct {
    guint open, undone, improvements, provisional;
    guint changed, flipping, short_series, assumed_direction, longest;
    const TrendEntry *entry; /* with `change`, the last lasting change counted */
    const Change *change;
} Tally;

static void entry_clear(void *data)
{
    g_free(((TrendEntry *)data)->label);
}

static bool has_changes(const TrendEntry *entry)
{
    return entry->first_change < entry->trend->changes->len;
}

/* Open regressions come first, the largest on top; then other changes; then flips. */
static double weight_of(const TrendEntry *entry)
{
    double weight = entry->trend->flips->len ? 0.5 : 0;
    for (guint i = entry->first_change; i < entry->trend->changes->len; i++) {
        const Change *change = trend_change(entry->trend, i);
        double size =
            fabs(change->after - change->before) / (fabs(change->after) + fabs(change->before));
        weight = fmax(weight, fmin(size, 1) + (change_is_open(change) ? 5
                                               : change->provisional  ? 1
                                                                      : 3));
    }
    return weight;
}

static int heavier_first(gconstpointer a, gconstpointer b)
{
    double left = ((const TrendEntry *)a)->weight, right = ((const TrendEntry *)b)->weight;
    return (left < right) - (left > right);
}

static char *label_for(const HistorySeries *series, const HistorySeries *first_of_name,
                       bool several_machines)
{
    bool other_metric = series->measure.metric != first_of_name->measure.metric;
    GString *label = g_string_new(series->name);
    if (other_metric)
        g_string_append_printf(label, " (%s)", series->measure.metric);
    if (several_machines && *series->machine)
        g_string_append_printf(label, " on %s", series->machine);
    return g_string_free(label, false);
}

static GArray *entries_for(const GPtrArray *trends, const TrendView *view)
{
    const Trend *const *all = (const Trend *const *)trends->pdata;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    bool several_machines = false;
    for (guint i = trends->len; i-- > 0;) {
        g_hash_table_insert(by_name, all[i]->series->name, (void *)all[i]->series);
        several_machines |= !g_str_equal(all[i]->series->machine, all[0]->series->machine);
    }
    GArray *entries = g_array_new(false, false, sizeof(TrendEntry));
    g_array_set_clear_func(entries, entry_clear);
    for (guint i = 0; i < trends->len; i++) {
        const HistorySeries *series = all[i]->series;
        TrendEntry entry = {all[i], label_for(series, g_hash_table_lookup(by_name, series->name),
                                              several_machines)};
        while (view->last && has_changes(&entry) &&
               all[i]->count - trend_change(all[i], entry.first_change)->index > view->last)
            entry.first_change++;
        entry.weight = weight_of(&entry);
        g_array_append_val(entries, entry);
    }
    return entries;
}

static void tally_add(Tally *tally, const TrendEntry *entry)
{
    const Trend *trend = entry->trend;
    bool changed = false;
    for (guint i = entry->first_change; i < trend->changes->len; i++) {
        const Change *change = trend_change(trend, i);
        tally->provisional += change->provisional;
        if (change->provisional)
            continue;
        tally->open += change_is_open(change);
        tally->undone += change->worse && change->undone;
        tally->improvements += !change->worse;
        tally->entry = entry;
        tally->change = change;
        changed = true;
    }
    tally->changed += changed;
    tally->flipping += trend->flips->len > 0;
    tally->short_series += trend->count < TREND_FEWEST_POINTS;
    tally->assumed_direction += has_changes(entry) && trend->series->measure.undirected;
    tally->longest = MAX(tally->longest, trend->count);
}

static void append_count(GString *list, guint count, const char *noun, const char *after)
{
    if (count)
        g_string_append_printf(list, "%s%u %s%s%s", list->len ? ", " : "", count, noun,
                               plural(count), after);
}

static void say_lasting(GString *out, const Tally *tally, guint series, const TrendView *view)
{
    guint span = view->last ? MIN(view->last, tally->longest) : tally->longest;
    g_autofree char *scope =
        g_strdup_printf("%u benchmark%s, over %s%u commit%s", series, plural(series),
                        span < tally->longest ? "the last " : "", span, plural(span));
    if (tally->short_series == series) {
        g_string_printf(out, "Too early to tell: %s. It takes at least %d commits.", scope,
                        TREND_FEWEST_POINTS);
    } else if (tally->open + tally->undone + tally->improvements == 1) {
        const Change *change = tally->change;
        g_autofree char *name = prose_printf("`%s`", tally->entry->label);
        g_string_printf(out, "%s %s %s %s (%s): the only lasting change in %s.", name,
                        change->worse ? "regressed" : "improved",
                        change->gradual ? "gradually around" : "at",
                        trend_point_label(tally->entry->trend, change->index).text,
                        change_size_label(change).text, scope);
    } else if (tally->changed) {
        append_count(out, tally->open, "regression", "");
        append_count(out, tally->undone, "regression", " since undone");
        append_count(out, tally->improvements, "improvement", "");
        g_string_append(out, " in ");
        if (series > 1)
            g_string_append_printf(out, "%u of ", tally->changed);
        g_string_append_printf(out, "%s.", scope);
    } else {
        g_string_printf(out, "No lasting change of %g%% or more was found in %s.",
                        100 * view->rule.threshold, scope);
    }
}

static void answer(Report *report, const Tally *tally, guint series, const TrendView *view)
{
    g_autoptr(GString) lasting = g_string_new(NULL), doubts = g_string_new(NULL);
    say_lasting(lasting, tally, series, view);
    append_count(doubts, tally->provisional, "provisional jump", "");
    append_count(doubts, tally->flipping, "benchmark", " flipping between two levels");
    if (doubts->len && !tally->changed)
        g_string_append_printf(lasting, " %s.", doubts->str);
    bool doubtful = doubts->len || tally->short_series == series;
    report_answer(report,
                  tally->open ? TONE_BAD
                  : doubtful  ? TONE_WARNING
                              : TONE_GOOD,
                  "%s", lasting->str);
}

static void add_notes(Report *report, const Tally *tally, guint series)
{
    if (tally->provisional)
        report_note(report, "A provisional jump may be a spike. It counts as a change once it has "
                            "lasted for " G_STRINGIFY(TREND_LASTING_POINTS) " commits.");
    if (tally->flipping)
        report_note(report, "Flipping usually comes from unlike machines or from memory layout "
                            "rather than from the commits, so the switches are not listed.");
    if (tally->short_series && tally->short_series < series)
        report_note(report, "%u benchmark%s with fewer than %d commits went unjudged.",
                    tally->short_series, plural(tally->short_series), TREND_FEWEST_POINTS);
    if (tally->assumed_direction)
        report_note(report, "Where no unit says otherwise, higher values are taken to be worse; "
                            "see `--unit` and `--higher-is-better`.");
}

static void warn_of_many_machines(Report *report, const TrendEntry *entries, guint count)
{
    g_autoptr(GHashTable) machines = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++)
        if (entries[i].trend->count < TREND_FEWEST_POINTS)
            g_hash_table_add(machines, entries[i].trend->series->machine);
    if (g_hash_table_size(machines) > 2)
        report_note(report,
                    "%u machines have only a few commits each. If they are alike, as CI runners "
                    "with changing names are, add their results under one `--machine`.",
                    g_hash_table_size(machines));
}

/* They may be two benchmarks or one that was misspelled, so say what was assumed. */
static void warn_of_like_names(Report *report, const TrendEntry *entries, guint count)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        char *name = entries[i].trend->series->name;
        char *key = spelling_key(name);
        const char *other = g_hash_table_lookup(seen, key);
        g_hash_table_insert(seen, key, name);
        if (other && !g_str_equal(other, name)) {
            report_note(report,
                        "`%s` and `%s` are spelled differently, so they count as two benchmarks.",
                        other, name);
            return;
        }
    }
}

void explain_trends(Report *report, const GPtrArray *trends, const TrendView *view)
{
    g_autoptr(GArray) array = entries_for(trends, view);
    const TrendEntry *entries = (const TrendEntry *)array->data;
    json_ensure_array(report->document, "changes");
    json_ensure_array(report->document, "provisional");
    json_ensure_array(report->document, "flips");
    json_set_bool(report->document, "git_order", view->in_git_order);
    g_autoptr(json_object) ids = json_object_new_array();
    for (guint i = 0; i < array->len; i++) {
        document_trend(report, &entries[i], view, ids);
        document_host(report, entries[i].trend->series->machine);
    }

    g_array_sort(array, heavier_first);
    Tally tally = {0};
    guint notable = 0, limit = view->top ? view->top : G_MAXUINT;
    for (guint i = 0; i < array->len; i++) {
        tally_add(&tally, &entries[i]);
        notable += entries[i].weight > 0;
    }
    guint listed = MIN(notable, limit);
    guint wanted = view->every_series || array->len == 1 ? array->len : notable;
    guint charted = MIN(wanted, limit);

    answer(report, &tally, array->len, view);
    explain_changes(report, entries, listed);
    for (guint i = 0; i < listed; i++)
        explain_flips(report, &entries[i]);
    if (charted < wanted)
        report_note(report,
                    "Details are shown for the first %u of %u benchmarks; `--top 0` shows "
                    "all. The JSON always has all.",
                    charted, wanted);
    add_notes(report, &tally, array->len);
    warn_of_many_machines(report, entries, array->len);
    warn_of_like_names(report, entries, array->len);
    if (view->every_series)
        explain_overview(report, entries, array->len, view->rule.threshold);
    guint in_terminal = view->every_series ? TERMINAL_CHARTS : charted == 1;
    for (guint i = 0; i < charted; i++)
        chart_trend(report, &entries[i])->page_only =
            i >= in_terminal || entries[i].trend->count < 2;
    explain_bisects(report, entries, listed, view);
}
