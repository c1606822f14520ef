#include "report/stored.h"

#include <math.h>

/* Enumerations are stored by name, in the order of their values. */
static const char *const kinds[] = {"answer",       "heading", "text",  "note",
                                    "verbatim",     "table",   "chart", "distribution",
                                    "side-by-side", "flame",   NULL};
static const char *const tones[] = {"plain", "good", "bad", "warning", "quiet", NULL};
static const char *const units[] = {"seconds", "bytes", "count", "ratio", NULL};
static const char *const styles[] = {"line", "points", "bars", NULL};
static const char *const row_kinds[] = {"same", "changed", "source", "gap", NULL};

static int index_of(const char *const *names, const char *name, int otherwise)
{
    for (int i = 0; name && names[i]; i++)
        if (g_str_equal(names[i], name))
            return i;
    return otherwise;
}

static const char *text_of(json_object *object, const char *key)
{
    const char *text = json_get_text(object, key);
    return text ? text : "";
}

static double number_at(json_object *array, size_t index)
{
    return json_as_number(json_at(array, index));
}

static void table_to_json(const Table *table, json_object *out)
{
    json_set_text(out, "alignment", table->alignment);
    json_object *texts = json_ensure_array(out, "cells");
    json_object *cell_tones = json_ensure_array(out, "tones");
    for (guint i = 0; i < table->cells->len; i++) {
        const Cell *cell = &g_array_index(table->cells, Cell, i);
        json_object_array_add(texts, json_text(cell->text));
        json_object_array_add(cell_tones, json_text(tones[cell->tone]));
    }
}

static void table_from_json(Report *report, json_object *in)
{
    const char *alignment = text_of(in, "alignment");
    json_object *texts = json_get(in, "cells"), *cell_tones = json_get(in, "tones");
    if (!*alignment || json_length(texts) < strlen(alignment))
        return;
    Table *table = report_table_without_header(report, alignment);
    for (size_t i = 0; i < json_length(texts); i++) {
        const char *text = json_object_get_string(json_at(texts, i));
        const char *tone = json_object_get_string(json_at(cell_tones, i));
        table_prose(table, index_of(tones, tone, TONE_PLAIN), text ? text : "");
    }
}

static void trace_to_json(const Trace *trace, json_object *out)
{
    json_set_text(out, "name", trace->name);
    json_set_text(out, "style", styles[trace->style]);
    json_object *points = json_ensure_array(out, "points");
    for (guint i = 0; i < trace->points->len; i++) {
        Point point = g_array_index(trace->points, Point, i);
        double numbers[] = {point.x, point.y, point.low, point.high};
        json_object_array_add(points, json_numbers(numbers, point.low < point.high ? 4 : 2));
    }
}

static void trace_from_json(Chart *chart, json_object *in)
{
    TraceStyle style = index_of(styles, json_get_text(in, "style"), TRACE_LINE);
    Trace *trace = chart_trace(chart, text_of(in, "name"), style);
    json_object *points = json_get(in, "points");
    for (size_t i = 0; i < json_length(points); i++) {
        json_object *point = json_at(points, i);
        trace_add(trace, (Point){number_at(point, 0), number_at(point, 1), number_at(point, 2),
                                 number_at(point, 3)});
    }
}

static void chart_to_json(const Chart *chart, json_object *out)
{
    json_set_text(out, "title", chart->title);
    json_set_text(out, "x_title", chart->x_title);
    json_set_text(out, "unit", units[chart->y_unit]);
    json_set_bool(out, "page_only", chart->page_only);
    for (guint i = 0; i < chart->traces->len; i++)
        trace_to_json(chart->traces->pdata[i], json_append_object(out, "traces"));
    for (guint i = 0; i < chart->markers->len; i++) {
        const Marker *marker = chart->markers->pdata[i];
        json_object *entry = json_append_object(out, "markers");
        json_set_number(entry, "x", marker->x);
        json_set_text(entry, "label", marker->label);
    }
}

static Unit unit_from_json(json_object *in)
{
    return index_of(units, json_get_text(in, "unit"), UNIT_COUNT);
}

static void chart_from_json(Report *report, json_object *in)
{
    Chart *chart =
        report_chart(report, text_of(in, "title"), text_of(in, "x_title"), unit_from_json(in));
    chart->page_only = json_object_get_boolean(json_get(in, "page_only"));
    json_object *traces = json_get(in, "traces"), *markers = json_get(in, "markers");
    for (size_t i = 0; i < json_length(traces); i++)
        trace_from_json(chart, json_at(traces, i));
    for (size_t i = 0; i < json_length(markers); i++)
        chart_mark(chart, json_get_number(json_at(markers, i), "x"),
                   text_of(json_at(markers, i), "label"));
}

static void distribution_to_json(const Distribution *distribution, json_object *out)
{
    json_set_text(out, "unit", units[distribution->unit]);
    for (guint i = 0; i < distribution->samples->len; i++) {
        const Sample *sample = distribution->samples->pdata[i];
        json_object *entry = json_append_object(out, "samples");
        json_set_text(entry, "name", sample->name);
        json_set_number(entry, "marked", sample->marked);
        json_object_object_add(entry, "values", json_numbers_for_export(sample->values));
    }
}

static void distribution_from_json(Report *report, json_object *in)
{
    Distribution *distribution = report_distribution(report, unit_from_json(in));
    json_object *samples = json_get(in, "samples");
    for (size_t i = 0; i < json_length(samples); i++) {
        json_object *entry = json_at(samples, i), *values = json_get(entry, "values");
        Sample *sample = distribution_add(distribution, text_of(entry, "name"), NULL, 0);
        sample->marked = json_get_number(entry, "marked");
        for (size_t k = 0; k < json_length(values); k++) {
            double value = number_at(values, k);
            if (isfinite(value))
                g_array_append_val(sample->values, value);
        }
    }
}

static void side_by_side_to_json(const Report *report, const SideBySide *diff, json_object *out)
{
    json_set_text(out, "left", diff->titles[0]);
    json_set_text(out, "right", diff->titles[1]);
    for (guint i = 0; i < diff->rows->len; i++) {
        const DiffRow *row = &g_array_index(diff->rows, DiffRow, i);
        if (!row_exported(report, row))
            continue;
        json_object *entry = json_append_object(out, "rows");
        json_set_text(entry, "kind", row_kinds[row->kind]);
        json_set_text(entry, "left", row->text[0]);
        json_set_text(entry, "right", row->text[1]);
        json_object_object_add(entry, "heat", json_numbers(row->heat, 2));
    }
}

static void side_by_side_from_json(Report *report, json_object *in)
{
    SideBySide *diff = report_side_by_side(report, text_of(in, "left"), text_of(in, "right"));
    json_object *rows = json_get(in, "rows");
    for (size_t i = 0; i < json_length(rows); i++) {
        json_object *entry = json_at(rows, i);
        DiffRow *row =
            side_by_side_add(diff, index_of(row_kinds, text_of(entry, "kind"), ROW_SAME),
                             json_get_text(entry, "left"), json_get_text(entry, "right"));
        for (int side = 0; side < 2; side++)
            row->heat[side] = fmin(1, fmax(0, number_at(json_get(entry, "heat"), side)));
    }
}

/* Frames are listed flat, callers first, because JSON readers limit nesting. */
static void flame_to_json(const Flame *flame, int depth, json_object *out)
{
    json_object *entry = json_append_object(out, "frames");
    json_set_text(entry, "name", flame->name);
    json_set_integer(entry, "depth", depth);
    json_object_object_add(entry, "seconds", json_numbers(flame->seconds, 2));
    for (guint i = 0; i < flame->children->len; i++)
        flame_to_json(flame->children->pdata[i], depth + 1, out);
}

static void flame_from_json(Report *report, json_object *in)
{
    enum { MAX_DEPTH = 1024 };
    Flame *stack[MAX_DEPTH] = {report_flame(report)};
    int deepest = 0;
    json_object *frames = json_get(in, "frames");
    for (size_t i = 0; i < json_length(frames); i++) {
        json_object *entry = json_at(frames, i);
        int depth = json_object_get_int(json_get(entry, "depth"));
        if (depth < 0 || depth > deepest + 1 || depth >= MAX_DEPTH)
            continue;
        if (depth > 0)
            stack[depth] = flame_child(stack[depth - 1], text_of(entry, "name"));
        for (int side = 0; side < 2; side++)
            stack[depth]->seconds[side] = fmax(0, number_at(json_get(entry, "seconds"), side));
        deepest = depth;
    }
}

static json_object *block_to_json(const Report *report, const Block *block)
{
    json_object *out = json_object_new_object();
    json_set_text(out, "block", kinds[block->kind]);
    if (block->tone != TONE_PLAIN)
        json_set_text(out, "tone", tones[block->tone]);
    if (block->needs)
        json_set_integer(out, "needs", block->needs);
    if (block->kind == BLOCK_TABLE)
        table_to_json(block->table, out);
    else if (block->kind == BLOCK_CHART)
        chart_to_json(block->chart, out);
    else if (block->kind == BLOCK_DISTRIBUTION)
        distribution_to_json(block->distribution, out);
    else if (block->kind == BLOCK_SIDE_BY_SIDE)
        side_by_side_to_json(report, block->side_by_side, out);
    else if (block->kind == BLOCK_FLAME)
        flame_to_json(block->flame, 0, out);
    else
        json_set_text(out, "text", block->text);
    return out;
}

static void block_from_json(Report *report, json_object *in)
{
    guint index = report->blocks->len;
    int kind = index_of(kinds, json_get_text(in, "block"), -1);
    if (kind == BLOCK_TABLE)
        table_from_json(report, in);
    else if (kind == BLOCK_CHART)
        chart_from_json(report, in);
    else if (kind == BLOCK_DISTRIBUTION)
        distribution_from_json(report, in);
    else if (kind == BLOCK_SIDE_BY_SIDE)
        side_by_side_from_json(report, in);
    else if (kind == BLOCK_FLAME)
        flame_from_json(report, in);
    else if (kind >= 0)
        report_text(report, "%s", text_of(in, "text"))->kind = kind;
    if (index == report->blocks->len)
        return;
    Block *block = report->blocks->pdata[index];
    block->tone = index_of(tones, json_get_text(in, "tone"), TONE_PLAIN);
    block->needs |= json_object_get_int(json_get(in, "needs"));
}

json_object *blocks_to_json(const Report *report)
{
    json_object *blocks = json_object_new_array();
    for (guint i = 0; i < report->blocks->len; i++)
        if (block_exported(report, report->blocks->pdata[i]))
            json_object_array_add(blocks, block_to_json(report, report->blocks->pdata[i]));
    return blocks;
}

void blocks_from_json(Report *report, json_object *blocks)
{
    for (size_t i = 0; i < json_length(blocks); i++)
        block_from_json(report, json_at(blocks, i));
}
