/* Our own JSON document, as a source of benchmarks. */
#include "import/own.h"
#include "import/reader.h"

static bool recognise(const Node *document)
{
    return node_kind(node_get(document, "schema")) == NODE_NUMBER &&
           (node_get(document, "results") || node_get(document, "report"));
}

/* Commands that time processes write plain hyperfine entries, in seconds. */
static Measure measure_of(Reader *reader, const Node *entry)
{
    if (!node_get(entry, "unit"))
        return measure_from_unit("s");
    Measure measure = measure_from_unit(reader_text(reader, entry, "unit"));
    const char *better = node_get_text(entry, "better");
    measure.undirected = !better;
    measure.higher_is_better = g_strcmp0(better, "higher") == 0;
    measure.exact = node_get_flag(entry, "exact");
    return measure_named(measure, reader_text(reader, entry, "metric"));
}

static void read_benchmark(Reader *reader, const Node *entry, bool secondary)
{
    /* Of a comparison, the later side is the one to carry forward. */
    if (g_strcmp0(node_get_text(entry, "side"), "old") == 0)
        return;
    Benchmark *benchmark = benchmark_set_add(reader->set, reader_text(reader, entry, "command"),
                                             NULL, measure_of(reader, entry));
    benchmark->secondary = secondary;
    reader_count_failed_runs(benchmark, entry);
    benchmark->summary_of_processes = node_get_number(entry, "processes") != 1;
    const Node *rate = node_get(entry, "rate"), *ends = node_get(entry, "process_ends");
    const Node *values = rate ? node_get(rate, "values") : node_get(entry, "times");
    for (size_t i = 0, process = 0; i < node_length(values); i++) {
        benchmark_add(benchmark, reader_value(reader, node_at(values, i), "times"));
        if (ends ? node_as_number(node_at(ends, process)) == (double)i + 1
                 : benchmark->summary_of_processes) {
            benchmark_end_process(benchmark);
            process++;
        }
    }
    if (node_get(rate ? rate : entry, "mean"))
        reader_set_summary(reader, benchmark, rate ? rate : entry, "count");
}

static void read_main(Reader *reader, const Node *entry, const Node *document G_GNUC_UNUSED)
{
    read_benchmark(reader, entry, false);
}

static void read_secondary(Reader *reader, const Node *entry, const Node *document G_GNUC_UNUSED)
{
    read_benchmark(reader, entry, true);
}

static void read_own(Reader *reader, const Node *document)
{
    if (node_get_number(document, "schema") > KNOWN_SCHEMA)
        return reader_fault(reader, "a later version of whyslower wrote this; upgrade to read it");
    reader->set->rival_benchmarks = !node_get(node_at(node_get(document, "results"), 0), "unit");
    reader_each(reader, document, "results", read_main);
    reader_each(reader, document, "secondary_results", read_secondary);
}

const JsonFormat own_format = {"whyslower", recognise, read_own};
