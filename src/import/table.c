/* Benchmarks in a CSV table: a row for each run, a row for each summary, or a column for each
 * benchmark. */
#include "import/reader.h"

#include "import/csv.h"
#include "import/text.h"
#include <math.h>
#include <string.h>

#define NAME_HEADERS "name|benchmark|benchmark name|command|test|test name|method|function|case"
#define VALUE_HEADERS \
    "value|real time|wall time|wall|time|duration|elapsed|runtime|latency|throughput|score|result"
#define PROCESS_HEADERS "process|fork|launch|pid"
#define INDEX_HEADERS "run|iteration|index|sample|trial|repetition|rep|round|n|#|id"

/* Each is a column, or -1. */
typedef struct {
    Reader *reader;
    const CsvTable *table;
    int name, value, unit, process, variant, mean;
    GHashTable *processes; /* a Benchmark to the last process that it was seen in */
} Layout;

static const char *text_at(const Layout *layout, guint row, int column)
{
    return column < 0 ? "" : csv_table_text(layout->table, row, column);
}

static double number_at(const Layout *layout, guint row, int column)
{
    double value = NAN;
    if (column >= 0 && !layout->reader->fault)
        csv_table_number(layout->table, row, column, &value, &layout->reader->fault);
    return value;
}

/* Without a unit, values are taken for seconds, unless their header speaks of something else. */
static Measure measure_at(const Layout *layout, guint row, int column)
{
    g_autofree char *title = NULL;
    g_autofree char *unit = csv_table_unit(layout->table, column, &title);
    if (!unit && *text_at(layout, row, layout->unit))
        return measure_from_unit(text_at(layout, row, layout->unit));
    if (unit)
        return measure_from_unit(unit);
    if (text_is_one_of(title, "throughput|score"))
        return measure_from_unit(text_is_one_of(title, "score") ? "score" : "ops/s");
    layout->reader->set->unit_assumed = true;
    return measure_from_unit("s");
}

/* measure_at(), worked out again only where the unit changes. */
typedef struct {
    const char *unit;
    Measure measure;
} MeasureCache;

static Measure cached_measure(const Layout *layout, guint row, int column, MeasureCache *cache)
{
    const char *unit = text_at(layout, row, layout->unit);
    if (g_strcmp0(unit, cache->unit) != 0)
        *cache = (MeasureCache){unit, measure_at(layout, row, column)};
    return cache->measure;
}

/* Unless a column says otherwise, each row is taken for a process of its own. */
static void add_value(const Layout *layout, Benchmark *benchmark, guint row, double value)
{
    const char *process = text_at(layout, row, layout->process);
    if (layout->process < 0) {
        benchmark_end_process(benchmark);
    } else {
        if (g_strcmp0(g_hash_table_lookup(layout->processes, benchmark), process) != 0)
            benchmark_end_process(benchmark);
        g_hash_table_insert(layout->processes, benchmark, (char *)process);
    }
    benchmark_add(benchmark, value);
}

static const char *name_at(const Layout *layout, guint row)
{
    const char *name = text_at(layout, row, layout->name);
    if (!*name && !layout->reader->fault)
        (void)fail(&layout->reader->fault, "%s:%u: this row has no name", layout->reader->file,
                   csv_table_line(layout->table, row));
    return name;
}

static void read_runs(const Layout *layout)
{
    MeasureCache cache = {0};
    for (guint row = 0; row < csv_table_rows(layout->table) && !layout->reader->fault; row++) {
        Benchmark *benchmark = benchmark_set_ensure(
            layout->reader->set, name_at(layout, row), text_at(layout, row, layout->variant),
            cached_measure(layout, row, layout->value, &cache));
        add_value(layout, benchmark, row, number_at(layout, row, layout->value));
    }
}

/* In the unit of the means, since each column may have its own. */
static double statistic_at(const Layout *layout, guint row, int column, const Benchmark *benchmark)
{
    double value = number_at(layout, row, column);
    g_autofree char *unit = column < 0 ? NULL : csv_table_unit(layout->table, column, NULL);
    return unit ? value * measure_from_unit(unit).scale / benchmark->measure.scale : value;
}

static void read_summaries(const Layout *layout)
{
    const CsvTable *table = layout->table;
    int stddev = csv_table_find(table, "stddev|stdev|sd|std|standard deviation");
    int median = csv_table_find(table, "median"), min = csv_table_find(table, "min");
    int max = csv_table_find(table, "max"), count = csv_table_find(table, "runs|rounds|count|n");
    MeasureCache cache = {0};
    for (guint row = 0; row < csv_table_rows(table) && !layout->reader->fault; row++) {
        Benchmark *benchmark = benchmark_set_add(layout->reader->set, name_at(layout, row),
                                                 text_at(layout, row, layout->variant),
                                                 cached_measure(layout, row, layout->mean, &cache));
        Summary summary = {reader_count(number_at(layout, row, count))};
        summary.mean = number_at(layout, row, layout->mean);
        summary.stddev = statistic_at(layout, row, stddev, benchmark);
        summary.median = statistic_at(layout, row, median, benchmark);
        summary.min = statistic_at(layout, row, min, benchmark);
        summary.max = statistic_at(layout, row, max, benchmark);
        benchmark_set_summary(benchmark, summary);
    }
}

static bool holds_measurements(const Layout *layout, guint column)
{
    return (int)column != layout->process && (int)column != layout->variant &&
           (int)column != layout->name &&
           !text_is_one_of(csv_table_header(layout->table, column), INDEX_HEADERS) &&
           csv_table_is_numeric(layout->table, column);
}

static void read_column(const Layout *layout, guint column)
{
    g_autofree char *title = NULL;
    g_free(csv_table_unit(layout->table, column, &title));
    g_autofree char *name = *title ? g_strdup(title) : g_strdup_printf("column %u", column + 1);
    MeasureCache cache = {0};
    for (guint row = 0; row < csv_table_rows(layout->table); row++) {
        if (!*text_at(layout, row, (int)column))
            continue; /* columns may differ in length */
        Benchmark *benchmark =
            benchmark_set_ensure(layout->reader->set, name, text_at(layout, row, layout->variant),
                                 cached_measure(layout, row, (int)column, &cache));
        add_value(layout, benchmark, row, number_at(layout, row, (int)column));
    }
}

/* The only column that holds measurements, or -1. */
static int only_measurements(const Layout *layout)
{
    int found = -1;
    for (guint column = 0; column < csv_table_columns(layout->table); column++) {
        if (!holds_measurements(layout, column))
            continue;
        if (found >= 0)
            return -1;
        found = (int)column;
    }
    return found;
}

/* Text in the first column and numbers in the second need no header. */
static void guess_columns(Layout *layout)
{
    const CsvTable *table = layout->table;
    if (layout->name < 0 && csv_table_columns(table) == 2 && layout->variant < 0 &&
        layout->unit < 0 && layout->process < 0 &&
        csv_table_is_numeric(table, 0) != csv_table_is_numeric(table, 1))
        layout->name = csv_table_is_numeric(table, 0);
    if (layout->name >= 0 && layout->value < 0 && layout->mean < 0)
        layout->value = only_measurements(layout);
}

static void read_layout(Layout *layout)
{
    const CsvTable *table = layout->table;
    if (csv_table_find(table, "commit|revision|sha") >= 0 && layout->variant < 0)
        return reader_fault(layout->reader,
                            "this table has commits in it; use `whyslower history changes`");
    guess_columns(layout);
    if (layout->name >= 0 && layout->mean >= 0)
        return read_summaries(layout);
    if (layout->name >= 0 && layout->value >= 0)
        return read_runs(layout);
    if (layout->name >= 0)
        return reader_fault(layout->reader, "no column is headed \"value\", \"time\" or \"mean\"");
    for (guint column = 0; column < csv_table_columns(table); column++) {
        bool known = (int)column == layout->unit || (int)column == layout->process ||
                     (int)column == layout->variant;
        if (holds_measurements(layout, column))
            read_column(layout, column);
        else if (!known && !csv_table_is_numeric(table, column) && layout->value >= 0)
            return reader_fault(layout->reader, "no column is headed \"name\" or \"benchmark\"");
    }
}

void table_read(Reader *reader, const char *text, size_t size)
{
    g_autoptr(CsvTable) table = csv_table_parse(text, size, reader->file, &reader->fault);
    if (!table)
        return;
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
    Layout layout = {
        .reader = reader,
        .table = table,
        .name = csv_table_find(table, NAME_HEADERS),
        .value = csv_table_find(table, VALUE_HEADERS),
        .unit = csv_table_find(table, "unit|units|time unit"),
        .process = csv_table_find(table, PROCESS_HEADERS),
        .variant = csv_table_find(table, "side|variant|version|job|config"),
        .mean = csv_table_find(table, "mean|average|avg"),
        .processes = processes,
    };
    reader->set->format = "CSV";
    reader->set->rival_variants = true;
    read_layout(&layout);
}
