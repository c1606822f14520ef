/* One benchmark's history as labels, a chart and JSON. */
#include "explain/trend.h"

#include "explain/verdict.h"
#include <math.h>

#define SHORT_HASH 8
#define MOST_MARKERS 24

Label trend_point_label(const Trend *trend, guint index)
{
    Label label;
    const char *id = trend->commits[index]->id;
    bool hash = id && strlen(id) >= 20 && !id[strspn(id, "0123456789abcdefABCDEF")];
    if (id)
        g_strlcpy(label.text, id, hash ? SHORT_HASH + 1 : sizeof label.text);
    else
        g_snprintf(label.text, sizeof label.text, "point %u", index);
    return label;
}

Label trend_value_label(const Trend *trend, double value)
{
    Label label = format_value(value, trend->series->measure.unit);
    if (trend->series->measure.per_second)
        g_strlcat(label.text, "/s", sizeof label.text);
    return label;
}

Label change_size_label(const Change *change)
{
    if (change->before > 0 && change->after >= 0)
        return format_change(change->ratio.estimate);
    return change->after > change->before ? (Label){"up"} : (Label){"down"};
}

bool change_is_open(const Change *change)
{
    return change->worse && !change->provisional && !change->undone;
}

/* Far spikes would flatten the levels, so they are drawn at the chart's edge. */
static void add_points(Chart *chart, const Trend *trend)
{
    const Segment *segments = (const Segment *)trend->segments->data;
    double low = INFINITY, high = -INFINITY;
    for (guint i = 0; i < trend->segments->len; i++) {
        low = fmin(low, segments[i].level - 4 * segments[i].noise);
        high = fmax(high, segments[i].level + 4 * segments[i].noise);
    }
    for (guint i = 0; i < trend->flips->len; i++) {
        low = fmin(low, g_array_index(trend->flips, Flip, i).low);
        high = fmax(high, g_array_index(trend->flips, Flip, i).high);
    }
    double margin = fmax((high - low) / 2, fabs(high) / 50);
    guint settled = segments[trend->segments->len - 1].end;
    Trace *near = chart_trace(chart, "measured", TRACE_POINTS), *far = NULL;
    for (guint i = 0; i < trend->count; i++) {
        double value = trend->values[i];
        double shown = i < settled ? CLAMP(value, low - margin, high + margin) : value;
        if (shown != value && !far)
            far = chart_trace(chart, "spike beyond the scale", TRACE_POINTS);
        trace_add(shown == value ? near : far, (Point){i, shown});
    }
}

static void add_levels(Chart *chart, const Trend *trend)
{
    Trace *levels = chart_trace(chart, "level", TRACE_LINE);
    for (guint i = 0; i < trend->segments->len; i++) {
        const Segment *segment = &g_array_index(trend->segments, Segment, i);
        trace_add(levels, (Point){segment->start, segment->level});
        trace_add(levels, (Point){MIN(segment->end, trend->count - 1), segment->level});
    }
}

Chart *chart_trend(Report *report, const TrendEntry *entry)
{
    const Trend *trend = entry->trend;
    const Measure *measure = &trend->series->measure;
    g_autofree char *title =
        g_strconcat(entry->label, measure->per_second ? ", per second" : "",
                    measure->higher_is_better ? " (higher is better)" : "", NULL);
    g_autofree char *x_title =
        trend->commits[0]->id
            ? g_strdup_printf("commits from %s to %s", trend_point_label(trend, 0).text,
                              trend_point_label(trend, trend->count - 1).text)
            : g_strdup("point");
    Chart *chart = report_chart(report, title, x_title, measure->unit);
    add_levels(chart, trend);
    add_points(chart, trend);
    guint count = trend->changes->len;
    for (guint i = count - MIN(count, MOST_MARKERS); i < count; i++) {
        const Change *change = trend_change(trend, i);
        g_autofree char *label = g_strdup_printf(
            "%s%s %s %s", change_size_label(change).text, change->provisional ? "?" : "",
            change->gradual ? "around" : "at", trend_point_label(trend, change->index).text);
        chart_mark(chart, change->index, label);
    }
    return chart;
}

static json_object *append_named(Report *report, const char *key, const HistorySeries *series)
{
    json_object *entry = json_append_object(report->document, key);
    json_set_text(entry, "name", series->name);
    json_set_text(entry, "metric", measure_key(&series->measure));
    json_set_text(entry, "machine", *series->machine ? series->machine : NULL);
    return entry;
}

static void document_change(Report *report, const Trend *trend, const Change *change)
{
    json_object *entry =
        append_named(report, change->provisional ? "provisional" : "changes", trend->series);
    json_set_integer(entry, "index", change->index);
    json_set_text(entry, "commit", trend->commits[change->index]->id);
    json_set_number(entry, "ratio", change->ratio.estimate);
    json_set_number(entry, "low", change->ratio.low);
    json_set_number(entry, "high", change->ratio.high);
    json_set_number(entry, "before", change->before);
    json_set_number(entry, "after", change->after);
    json_set_text(entry, "from", trend->commits[change->earliest - 1]->id);
    json_set_text(entry, "to", trend->commits[change->latest]->id);
    json_set_bool(entry, "worse", change->worse);
    json_set_bool(entry, "gradual", change->gradual);
    json_set_bool(entry, "undone", change->undone);
    if (change->undoes >= 0)
        json_set_integer(entry, "undoes", trend_change(trend, change->undoes)->index);
}

/* What --fail-if reads. */
static void document_verdict(Report *report, const TrendEntry *entry, const Change *change)
{
    Interval ratio = change->ratio;
    if (entry->trend->series->measure.higher_is_better)
        ratio = (Interval){1 / ratio.estimate, 1 / ratio.high, 1 / ratio.low};
    VerdictWord word = change->worse ? VERDICT_SLOWER : VERDICT_FASTER;
    Verdict verdict = {change->provisional ? VERDICT_INCONCLUSIVE : word, ratio.estimate, ratio.low,
                       ratio.high, .samples = entry->trend->count};
    document_add_comparison(
        report, (VerdictKey){entry->label, measure_key(&entry->trend->series->measure)}, &verdict);
}

static void document_flip(Report *report, const Trend *trend, const Flip *flip)
{
    json_object *entry = append_named(report, "flips", trend->series);
    json_set_integer(entry, "start", flip->start);
    json_set_integer(entry, "end", flip->end);
    json_set_number(entry, "low", flip->low);
    json_set_number(entry, "high", flip->high);
    json_set_number(entry, "high_share", flip->high_share);
}

/* Thousands of series name the same commits, so they share one string for each. */
static json_object *shared_id(json_object *ids, const Commit *commit)
{
    if (!json_at(ids, commit->index))
        json_object_array_put_idx(ids, commit->index, json_text(commit->id));
    return json_object_get(json_at(ids, commit->index));
}

static void document_series(Report *report, const Trend *trend, json_object *ids)
{
    json_object *entry = append_named(report, "histories", trend->series);
    const Segment *now = &g_array_index(trend->segments, Segment, trend->segments->len - 1);
    json_set_number(entry, "level", now->level);
    json_set_number(entry, "noise", now->noise);
    json_set_integer(entry, "spikes", trend->spikes);
    if (!ids)
        return;
    json_object *commits = json_object_new_array_ext((int)trend->count);
    for (guint i = 0; i < trend->count; i++)
        json_object_array_add(commits, shared_id(ids, trend->commits[i]));
    json_object_object_add(entry, "commits", commits);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    json_object_object_add(
        entry, "values",
        json_numbers_for_export(g_array_append_vals(values, trend->values, trend->count)));
}

void document_trend(Report *report, const TrendEntry *entry, const TrendView *view,
                    json_object *ids)
{
    const Trend *trend = entry->trend;
    for (guint i = entry->first_change; i < trend->changes->len; i++) {
        const Change *change = trend_change(trend, i);
        document_change(report, trend, change);
        if (!change->undone && (change->worse || !change->provisional))
            document_verdict(report, entry, change);
    }
    for (guint i = 0; i < trend->flips->len; i++)
        document_flip(report, trend, &g_array_index(trend->flips, Flip, i));
    if (view->every_series)
        document_series(report, trend, view->with_points ? ids : NULL);
}
