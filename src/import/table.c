/* Benchmarks in a CSV table: a row for each run, a row for each summary, or a column for each
 * benchmark. */
#include "import/reader.h"

#include "import/csv.h"
#include "import/heading.h"
#include "import/spelling.h"
#include "import/text.h"
#include <math.h>
#include <string.h>

#define NAME_HEADERS "name|benchmark|benchmark name|command|test|test name|method|function|case"
#define VALUE_HEADERS \
    "value|real time|wall time|wall|time|duration|elapsed|runtime|latency|throughput|score|result"
#define COST_HEADERS "memory|rss|max rss|peak memory|allocations|allocs|instructions|cycles"
#define PARAMETER_HEADERS "size|threads|input|length|args|argument|dataset|mode"
#define PROCESS_HEADERS "process|fork|launch|pid"
#define INDEX_HEADERS "run|iteration|index|sample|trial|repetition|rep|round|n|#|id"

/* Each is a column, or -1. */
typedef struct {
    Reader *reader;
    const CsvTable *table;
    int name, value, unit, process, variant, mean;
    bool iterations;       /* rows are iterations of one process, unless `process` says more */
    GArray *parameters;    /* the columns that tell benchmarks of one name apart */
    GHashTable *processes; /* a Benchmark to the last process that it was seen in */
    GHashTable *slips;     /* a misspelled name to the usual one; may be NULL */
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
    if (heading_implied_unit(title))
        return measure_from_unit(heading_implied_unit(title));
    if (text_is_one_of(title, COST_HEADERS)) {
        g_autofree char *metric = g_ascii_strdown(title, -1);
        return measure_named((Measure){.unit = UNIT_COUNT, .scale = 1}, metric);
    }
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
    if (layout->process < 0 && !layout->iterations) {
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
    const char *usual = layout->slips ? g_hash_table_lookup(layout->slips, name) : NULL;
    return usual ? usual : name;
}

/* "size=100, threads=2", or NULL. */
static char *parameters_at(const Layout *layout, guint row)
{
    if (!layout->parameters->len)
        return NULL;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < layout->parameters->len; i++) {
        int column = g_array_index(layout->parameters, int, i);
        g_autofree char *header = g_ascii_strdown(csv_table_header(layout->table, column), -1);
        const char *own = strpbrk(header, "_:");
        g_string_append_printf(text, "%s%s=%s", i ? ", " : "",
                               own && own[1] ? own + 1 + (own[1] == ' ') : header,
                               text_at(layout, row, column));
    }
    return g_string_free(text, false);
}

/* "Old" and "OLD" are one side. NULL without such a column. */
static char *side_at(const Layout *layout, guint row)
{
    return layout->variant < 0 ? NULL : g_ascii_strdown(text_at(layout, row, layout->variant), -1);
}

typedef Benchmark *Finder(BenchmarkSet *set, const char *family, const char *variant,
                          Measure measure);

static Benchmark *benchmark_at(const Layout *layout, guint row, Finder *find, Measure measure)
{
    g_autofree char *parameters = parameters_at(layout, row);
    g_autofree char *side = side_at(layout, row);
    if (!side)
        return find(layout->reader->set, name_at(layout, row), parameters, measure);
    g_autofree char *family = benchmark_qualified_name(name_at(layout, row), parameters);
    return find(layout->reader->set, family, side, measure);
}

/* Rows that a harness works out from the others, and that are no benchmarks: Google Benchmark's
 * aggregates, and what JMH's profilers add. NULL for the tables of anything else. */
static GRegex *derived_names(const CsvTable *table)
{
    if (csv_table_find(table, "real time") >= 0 && csv_table_find(table, "error occurred") >= 0)
        return g_regex_new("_(mean|median|stddev|cv|BigO|RMS)$", G_REGEX_RAW, 0, NULL);
    if (csv_table_find(table, "mode") == 1 && csv_table_find(table, "samples") == 3)
        return g_regex_new(":", G_REGEX_RAW, 0, NULL);
    return NULL;
}

static void read_runs(Layout *layout)
{
    g_autoptr(GHashTable) slips = spelling_slips(layout->table, layout->name);
    layout->slips = g_hash_table_size(slips) ? slips : NULL;
    g_autoptr(GRegex) derived = derived_names(layout->table);
    MeasureCache cache = {0};
    for (guint row = 0; row < csv_table_rows(layout->table) && !layout->reader->fault; row++) {
        if (derived && g_regex_match(derived, name_at(layout, row), 0, NULL))
            continue;
        Benchmark *benchmark = benchmark_at(layout, row, benchmark_set_ensure,
                                            cached_measure(layout, row, layout->value, &cache));
        add_value(layout, benchmark, row, number_at(layout, row, layout->value));
    }
    layout->slips = NULL;
}

/* In the unit of the means, since each column may have its own. */
static double statistic_at(const Layout *layout, guint row, int column, const Benchmark *benchmark)
{
    double value = number_at(layout, row, column);
    g_autofree char *unit = column < 0 ? NULL : csv_table_unit(layout->table, column, NULL);
    return unit ? value * measure_from_unit(unit).scale / benchmark->measure.scale : value;
}

static bool is_parameter(const CsvTable *table, guint column)
{
    const char *header = csv_table_header(table, column);
    /* In BenchmarkDotNet's tables, which have a method and a job, N is no count of runs. */
    bool sized = text_is_one_of(header, "n") && csv_table_find(table, "method") == 0 &&
                 csv_table_find(table, "job") >= 0;
    return sized || text_is_one_of(header, PARAMETER_HEADERS) ||
           g_ascii_strncasecmp(header, "param", strlen("param")) == 0;
}

static void read_summaries(const Layout *layout)
{
    const CsvTable *table = layout->table;
    int stddev = csv_table_find(table, "stddev|stdev|sd|std|standard deviation");
    int median = csv_table_find(table, "median"), min = csv_table_find(table, "min");
    int max = csv_table_find(table, "max"), count = csv_table_find(table, "runs|rounds|count|n");
    count = count >= 0 && is_parameter(table, count) ? -1 : count;
    MeasureCache cache = {0};
    for (guint row = 0; row < csv_table_rows(table) && !layout->reader->fault; row++) {
        Benchmark *benchmark = benchmark_at(layout, row, benchmark_set_add,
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

/* Text that differs between rows may name them. */
static bool holds_names(const Layout *layout, int column)
{
    if (column == layout->unit || column == layout->process || column == layout->variant ||
        csv_table_is_numeric(layout->table, column))
        return false;
    for (guint row = 1; row < csv_table_rows(layout->table); row++)
        if (strcmp(text_at(layout, row, column), text_at(layout, 0, column)) != 0)
            return true;
    return column == 0;
}

static bool holds_measurements(const Layout *layout, guint column)
{
    return (int)column != layout->process && (int)column != layout->variant &&
           (int)column != layout->name &&
           !(layout->name >= 0 && is_parameter(layout->table, column)) &&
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
        g_autofree char *side = side_at(layout, row);
        Benchmark *benchmark = benchmark_set_ensure(
            layout->reader->set, name, side, cached_measure(layout, row, (int)column, &cache));
        add_value(layout, benchmark, row, number_at(layout, row, (int)column));
    }
}

/* A column of values for each side, such as "before" and "after". */
static bool read_side_columns(Layout *layout)
{
    const CsvTable *table = layout->table;
    int columns[] = {csv_table_find(table, "old|before|baseline|base"),
                     csv_table_find(table, "new|after|candidate|head")};
    if (columns[0] < 0 || columns[1] < 0 || !csv_table_is_numeric(table, columns[0]) ||
        !csv_table_is_numeric(table, columns[1]))
        return false;
    layout->reader->set->rival_variants = true;
    for (int side = 0; side < 2; side++) {
        MeasureCache cache = {0};
        for (guint row = 0; row < csv_table_rows(table); row++) {
            if (!*text_at(layout, row, columns[side]))
                continue;
            g_autofree char *parameters = parameters_at(layout, row);
            g_autofree char *name = benchmark_qualified_name(
                layout->name < 0 ? "benchmark" : name_at(layout, row), parameters);
            Benchmark *benchmark =
                benchmark_set_ensure(layout->reader->set, name, side ? "new" : "old",
                                     cached_measure(layout, row, columns[side], &cache));
            add_value(layout, benchmark, row, number_at(layout, row, columns[side]));
        }
    }
    return true;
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

/* Of two columns, one with text and one with numbers, neither needs a header. */
static void guess_columns(Layout *layout)
{
    const CsvTable *table = layout->table;
    for (int column = 0; csv_table_columns(table) == 2 && column < 2 && layout->name < 0; column++)
        if (holds_names(layout, column) && csv_table_is_numeric(table, !column))
            layout->name = column;
    if (layout->name >= 0 && layout->value < 0 && layout->mean < 0)
        layout->value = only_measurements(layout);
    for (int column = 0; column < (int)csv_table_columns(table); column++)
        if (is_parameter(table, column))
            g_array_append_val(layout->parameters, column);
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
    if (layout->variant < 0 && (layout->name >= 0 || csv_table_columns(table) == 2) &&
        read_side_columns(layout))
        return;
    if (layout->name >= 0)
        return reader_fault(layout->reader, "no column is headed \"value\", \"time\" or \"mean\"");
    for (guint column = 0; column < csv_table_columns(table); column++) {
        if (layout->mean >= 0 || (layout->value >= 0 && holds_names(layout, (int)column)))
            return reader_fault(layout->reader, "no column is headed \"name\" or \"benchmark\"");
        if (holds_measurements(layout, column))
            read_column(layout, column);
    }
}

void table_read(Reader *reader, char *text)
{
    bool empty = !*text;
    g_autoptr(CsvTable) table = csv_table_split(text, reader->file, &reader->fault);
    if (!table) {
        /* It may not have been meant as a table at all. */
        char *cause = reader->fault->message;
        reader->fault->message = g_strconcat(
            cause, empty ? NULL : " (read as CSV, since it is in no other known format)", NULL);
        g_free(cause);
        return;
    }
    g_autoptr(GHashTable) processes = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) parameters = g_array_new(false, false, sizeof(int));
    Layout layout = {
        .reader = reader,
        .table = table,
        .name = csv_table_find(table, NAME_HEADERS),
        .value = csv_table_find(table, VALUE_HEADERS),
        .unit = csv_table_find(table, "unit|units|time unit"),
        .process = csv_table_find(table, PROCESS_HEADERS),
        .variant = csv_table_find(table, "side|variant|version|job|config"),
        .mean = csv_table_find(table, "mean|average|avg"),
        .iterations = csv_table_find(table, "iteration|iterations") >= 0,
        .parameters = parameters,
        .processes = processes,
    };
    reader->set->format = "CSV";
    reader->set->rival_variants = layout.variant >= 0;
    read_layout(&layout);
}
