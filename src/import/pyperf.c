/* pyperf's JSON. Each run is a process. */
#include "import/reader.h"

static bool recognise(const Node *document)
{
    return node_get(node_at(node_get(document, "benchmarks"), 0), "runs");
}

/* What is common to all runs is stored with the benchmark, or with the whole file. */
static const char *metadata(const Node *entry, const Node *document, const char *key)
{
    const Node *holders[] = {entry, document, node_at(node_get(entry, "runs"), 0)};
    const char *text = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(holders) && !text; i++)
        text = node_get_text(node_get(holders[i], "metadata"), key);
    return text;
}

static void read_run(Reader *reader, Benchmark *benchmark, const Node *run, bool with_warmups)
{
    const Node *values = node_get(run, "values"), *warmups = node_get(run, "warmups");
    values = values ? values : node_get(run, "samples"); /* before format 1.0 */
    if (!node_length(values))
        return; /* a calibration run */
    for (size_t i = 0; with_warmups && i < node_length(warmups); i++)
        benchmark_add_to_series(benchmark, node_as_number(node_at(node_at(warmups, i), 1)));
    for (size_t i = 0; i < node_length(values); i++)
        benchmark_add_to_series(benchmark, node_as_number(node_at(values, i)));
    reader_add_values(reader, benchmark, values, "values", ONE_PROCESS);
}

static void read_entry(Reader *reader, const Node *entry, const Node *document)
{
    const char *name = metadata(entry, document, "name"), *unit = metadata(entry, document, "unit");
    if (!name)
        return reader_fault(reader, "the metadata has no \"name\"");
    Benchmark *benchmark =
        benchmark_set_add(reader->set, name, NULL, measure_from_unit(unit ? unit : "second"));
    /* Before format "1.0", whose versions were numbers, a warm-up value was of many loops. */
    bool with_warmups = node_kind(node_get(document, "version")) != NODE_NUMBER;
    const Node *runs = node_get(entry, "runs");
    for (size_t i = 0; i < node_length(runs); i++)
        read_run(reader, benchmark, node_at(runs, i), with_warmups);
    reader_set_origin(reader, metadata(entry, document, "cpu_model_name"),
                      metadata(entry, document, "commit_id"));
}

static void read_pyperf(Reader *reader, const Node *document)
{
    reader_each(reader, document, "benchmarks", read_entry);
}

const JsonFormat pyperf_format = {"pyperf", recognise, read_pyperf};
