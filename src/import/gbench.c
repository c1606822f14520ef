/* Google Benchmark's JSON. All repetitions are made by one process. */
#include "import/reader.h"

#include "import/text.h"
#include <math.h>
#include <string.h>

static bool recognise(const Node *document)
{
    const Node *first = node_at(node_get(document, "benchmarks"), 0);
    return node_get(first, "real_time") || node_get(first, "run_type") ||
           (node_get(document, "context") && node_get(document, "benchmarks"));
}

/* The statistic that a row holds, or NULL for a repetition. `name` gets its benchmark's name. */
static const char *aggregate_of(Reader *reader, const Node *row, char **name)
{
    const char *run_name = node_get_text(row, "run_name");
    *name = g_strdup(run_name ? run_name : reader_text(reader, row, "name"));
    const char *type = node_get_text(row, "run_type");
    if (type && !text_is_one_of(type, "iteration|aggregate"))
        reader_fault(reader, "the run_type \"%.40s\" is unknown", type);
    if (type)
        return text_is_one_of(type, "aggregate") ? reader_text(reader, row, "aggregate_name")
                                                 : NULL;
    /* Old files mark aggregates by a suffix alone; a benchmark's own name may end in one too. */
    char *suffix = strrchr(*name, '_');
    if (!suffix || !text_is_one_of(suffix + 1, "mean|median|stddev|BigO|RMS"))
        return NULL;
    *suffix = 0;
    if (node_get(row, "real_time") && !benchmark_set_find(reader->set, *name, "time")) {
        *suffix = '_';
        return NULL;
    }
    return suffix + 1;
}

/* With --benchmark_report_aggregates_only these rows are all there is. */
static void take_aggregate(Benchmark *benchmark, const char *aggregate, double value, size_t count)
{
    if (benchmark->values->len)
        return;
    Summary *summary = &benchmark->summary;
    summary->count = count;
    value *= benchmark->measure.scale;
    if (g_str_equal(aggregate, "mean"))
        summary->mean = value;
    else if (g_str_equal(aggregate, "median"))
        summary->median = value;
    else
        summary->stddev = value;
}

static void take(Reader *reader, Benchmark *benchmark, const Node *row, const char *key,
                 const char *aggregate)
{
    double value = reader_number(reader, row, key);
    if (aggregate)
        take_aggregate(benchmark, aggregate, value,
                       reader_count(reader_optional(reader, row, "repetitions")));
    else
        benchmark_add(benchmark, value);
}

static void read_row(Reader *reader, const Node *row, const Node *document G_GNUC_UNUSED)
{
    g_autofree char *name = NULL;
    const char *aggregate = aggregate_of(reader, row, &name);
    if (node_get_flag(row, "error_occurred"))
        return benchmark_set_add_failure(reader->set, name);
    if (node_get_flag(row, "skipped") ||
        (aggregate && !text_is_one_of(aggregate, "mean|median|stddev")))
        return;

    const char *unit = node_get_text(row, "time_unit");
    Measure time = reader_time_unit(reader, unit ? unit : "ns");
    Benchmark *main = benchmark_set_ensure(reader->set, name, NULL, time);
    take(reader, main, row, "real_time", aggregate);

    const char *const rates[][2] = {{"bytes_per_second", "B/s"}, {"items_per_second", "items/s"}};
    if (node_get(row, "cpu_time"))
        take(reader, reader_add_secondary(reader, main, measure_named(time, "cpu time")), row,
             "cpu_time", aggregate);
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        if (node_get(row, rates[i][0]))
            take(reader, reader_add_secondary(reader, main, measure_from_unit(rates[i][1])), row,
                 rates[i][0], aggregate);
}

static void read_gbench(Reader *reader, const Node *document)
{
    reader_set_origin(reader, node_get_text(node_get(document, "context"), "host_name"), NULL);
    reader_each(reader, document, "benchmarks", read_row);
}

const JsonFormat gbench_format = {"Google Benchmark", recognise, read_gbench};
