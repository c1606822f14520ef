#include "report/report.h"

#include <math.h>

/* The text of a printf-like call whose last named parameter is `format`. */
#define FORMATTED(format, plain_arguments)                                   \
    ({                                                                       \
        va_list arguments;                                                   \
        va_start(arguments, format);                                         \
        char *formatted = prose_vprintf(plain_arguments, format, arguments); \
        va_end(arguments);                                                   \
        formatted;                                                           \
    })

const char *const include_names[] = {"source",   "disassembly", "output",
                                     "profiles", "binaries",    NULL};

static GArray *array_new(size_t element_size, GDestroyNotify clear)
{
    GArray *array = g_array_new(false, true, element_size);
    g_array_set_clear_func(array, clear);
    return array;
}

static void *append_new(GPtrArray *array, size_t size)
{
    void *element = g_malloc0(size);
    g_ptr_array_add(array, element);
    return element;
}

static Block *add_block(Report *report, BlockKind kind)
{
    Block *block = append_new(report->blocks, sizeof *block);
    block->kind = kind;
    return block;
}

static Block *add_text(Report *report, BlockKind kind, Tone tone, char *text)
{
    Block *block = add_block(report, kind);
    block->tone = tone;
    block->text = text;
    return block;
}

Block *report_answer(Report *report, Tone tone, const char *format, ...)
{
    return add_text(report, BLOCK_ANSWER, tone, FORMATTED(format, false));
}

Block *report_heading(Report *report, const char *format, ...)
{
    return add_text(report, BLOCK_HEADING, TONE_PLAIN, FORMATTED(format, false));
}

Block *report_text(Report *report, const char *format, ...)
{
    return add_text(report, BLOCK_TEXT, TONE_PLAIN, FORMATTED(format, false));
}

Block *report_verbatim(Report *report, const char *format, ...)
{
    return add_text(report, BLOCK_VERBATIM, TONE_PLAIN, FORMATTED(format, false));
}

Block *report_note(Report *report, const char *format, ...)
{
    Block *block = add_text(report, BLOCK_NOTE, TONE_PLAIN, FORMATTED(format, false));
    g_autofree char *sentence = text_printable(block->text);
    json_object_array_add(json_ensure_array(report->document, "notes"), json_text(sentence));
    return block;
}

static void cell_clear(void *cell)
{
    g_free(((Cell *)cell)->text);
}

Table *report_table_without_header(Report *report, const char *alignment)
{
    Table *table = add_block(report, BLOCK_TABLE)->table = g_new(Table, 1);
    *table = (Table){g_strdup(alignment), array_new(sizeof(Cell), cell_clear)};
    return table;
}

Table *report_table(Report *report, const char *alignment, ...)
{
    Table *table = report_table_without_header(report, alignment);
    va_list headers;
    va_start(headers, alignment);
    for (const char *column = alignment; *column; column++)
        table_cell(table, TONE_PLAIN, "%s", va_arg(headers, const char *));
    va_end(headers);
    return table;
}

static void table_free(Table *table)
{
    g_free(table->alignment);
    g_array_unref(table->cells);
    g_free(table);
}

void table_cell(Table *table, Tone tone, const char *format, ...)
{
    Cell cell = {FORMATTED(format, true), tone};
    g_array_append_val(table->cells, cell);
}

void table_prose(Table *table, Tone tone, const char *prose)
{
    Cell cell = {g_strdup(prose), tone};
    g_array_append_val(table->cells, cell);
}

guint table_columns(const Table *table)
{
    return strlen(table->alignment);
}

guint table_rows(const Table *table)
{
    return table->cells->len / table_columns(table);
}

const Cell *table_at(const Table *table, guint row, guint column)
{
    return &g_array_index(table->cells, Cell, row * table_columns(table) + column);
}

static void trace_free(void *data)
{
    Trace *trace = data;
    g_free(trace->name);
    g_array_unref(trace->points);
    g_free(trace);
}

static void marker_free(void *marker)
{
    g_free(((Marker *)marker)->label);
    g_free(marker);
}

Chart *report_chart(Report *report, const char *title, const char *x_title, Unit y_unit)
{
    Chart *chart = add_block(report, BLOCK_CHART)->chart = g_new(Chart, 1);
    *chart = (Chart){
        .title = g_strdup(title ? title : ""),
        .x_title = g_strdup(x_title ? x_title : ""),
        .y_unit = y_unit,
        .traces = g_ptr_array_new_with_free_func(trace_free),
        .markers = g_ptr_array_new_with_free_func(marker_free),
    };
    return chart;
}

static void chart_free(Chart *chart)
{
    g_free(chart->title);
    g_free(chart->x_title);
    g_ptr_array_unref(chart->traces);
    g_ptr_array_unref(chart->markers);
    g_free(chart);
}

Trace *chart_trace(Chart *chart, const char *name, TraceStyle style)
{
    Trace *trace = append_new(chart->traces, sizeof *trace);
    *trace = (Trace){g_strdup(name ? name : ""), style, array_new(sizeof(Point), NULL)};
    return trace;
}

void trace_add(Trace *trace, Point point)
{
    g_array_append_val(trace->points, point);
}

void chart_mark(Chart *chart, double x, const char *label)
{
    Marker *marker = append_new(chart->markers, sizeof *marker);
    *marker = (Marker){x, g_strdup(label)};
}

static void sample_free(void *data)
{
    Sample *sample = data;
    g_free(sample->name);
    g_array_unref(sample->values);
    g_free(sample);
}

Distribution *report_distribution(Report *report, Unit unit)
{
    Distribution *distribution = g_new(Distribution, 1);
    *distribution = (Distribution){unit, g_ptr_array_new_with_free_func(sample_free)};
    return add_block(report, BLOCK_DISTRIBUTION)->distribution = distribution;
}

static void distribution_free(Distribution *distribution)
{
    g_ptr_array_unref(distribution->samples);
    g_free(distribution);
}

Sample *distribution_add(Distribution *distribution, const char *name, const double *values,
                         guint count)
{
    Sample *sample = append_new(distribution->samples, sizeof *sample);
    *sample = (Sample){g_strdup(name), array_new(sizeof(double), NULL), NAN};
    g_array_append_vals(sample->values, values, count);
    return sample;
}

static void diff_row_clear(void *data)
{
    DiffRow *row = data;
    g_free(row->text[0]);
    g_free(row->text[1]);
}

SideBySide *report_side_by_side(Report *report, const char *left_title, const char *right_title)
{
    Block *block = add_block(report, BLOCK_SIDE_BY_SIDE);
    block->needs = INCLUDE_DISASSEMBLY;
    block->side_by_side = g_new(SideBySide, 1);
    *block->side_by_side = (SideBySide){{g_strdup(left_title), g_strdup(right_title)},
                                        array_new(sizeof(DiffRow), diff_row_clear)};
    return block->side_by_side;
}

static void side_by_side_free(SideBySide *diff)
{
    g_free(diff->titles[0]);
    g_free(diff->titles[1]);
    g_array_unref(diff->rows);
    g_free(diff);
}

DiffRow *side_by_side_add(SideBySide *diff, RowKind kind, const char *left, const char *right)
{
    DiffRow row = {.kind = kind, .text = {g_strdup(left), g_strdup(right)}};
    g_array_append_val(diff->rows, row);
    return &g_array_index(diff->rows, DiffRow, diff->rows->len - 1);
}

static void flame_free(void *data)
{
    Flame *flame = data;
    g_free(flame->name);
    g_ptr_array_unref(flame->children);
    g_free(flame);
}

static Flame *flame_new(const char *name)
{
    Flame *flame = g_new0(Flame, 1);
    flame->name = g_strdup(name);
    flame->children = g_ptr_array_new_with_free_func(flame_free);
    return flame;
}

Flame *report_flame(Report *report)
{
    return add_block(report, BLOCK_FLAME)->flame = flame_new("all");
}

Flame *flame_child(Flame *parent, const char *name)
{
    for (guint i = 0; i < parent->children->len; i++) {
        Flame *child = parent->children->pdata[i];
        if (g_str_equal(child->name, name))
            return child;
    }
    Flame *child = flame_new(name);
    g_ptr_array_add(parent->children, child);
    return child;
}

static void block_free(void *data)
{
    Block *block = data;
    if (block->kind == BLOCK_TABLE)
        table_free(block->table);
    else if (block->kind == BLOCK_CHART)
        chart_free(block->chart);
    else if (block->kind == BLOCK_DISTRIBUTION)
        distribution_free(block->distribution);
    else if (block->kind == BLOCK_SIDE_BY_SIDE)
        side_by_side_free(block->side_by_side);
    else if (block->kind == BLOCK_FLAME)
        flame_free(block->flame);
    else
        g_free(block->text);
    g_free(block);
}

bool block_page_only(const Block *block)
{
    return block->kind == BLOCK_FLAME || (block->kind == BLOCK_CHART && block->chart->page_only);
}

bool block_exported(const Report *report, const Block *block)
{
    return (block->needs & ~report->include) == 0;
}

bool row_exported(const Report *report, const DiffRow *row)
{
    return row->kind != ROW_SOURCE || report->include & INCLUDE_SOURCE;
}

Report *report_new(void)
{
    Report *report = g_new0(Report, 1);
    report->blocks = g_ptr_array_new_with_free_func(block_free);
    report->document = json_object_new_object();
    json_set_integer(report->document, "schema", REPORT_SCHEMA);
    return report;
}

void report_free(Report *report)
{
    if (!report)
        return;
    g_ptr_array_unref(report->blocks);
    json_object_put(report->document);
    g_free(report);
}
