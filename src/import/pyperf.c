/* pyperf's JSON. Each run is a process. */
#include "import/reader.h"

static bool recognise(json_object *document)
{
    return json_get(json_at(json_get(document, "benchmarks"), 0), "runs");
}

/* What is common to all runs is stored with the benchmark, or with the whole file. */
static const char *metadata(json_object *entry, json_object *document, const char *key)
{
    json_object *holders[] = {entry, document, json_at(json_get(entry, "runs"), 0)};
    const char *text = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(holders) && !text; i++)
        text = json_get_text(json_get(holders[i], "metadata"), key);
    return text;
}

static void read_run(Reader *reader, Benchmark *benchmark, json_object *run)
{
    json_object *values = json_get(run, "values"), *warmups = json_get(run, "warmups");
    values = values ? values : json_get(run, "samples"); /* before format 1.0 */
    if (!json_length(values))
        return; /* a calibration run */
    for (size_t i = 0; i < json_length(warmups); i++)
        benchmark_add_to_series(benchmark, json_as_number(json_at(json_at(warmups, i), 1)));
    for (size_t i = 0; i < json_length(values); i++)
        benchmark_add_to_series(benchmark, json_as_number(json_at(values, i)));
    reader_add_values(reader, benchmark, values, "values", ONE_PROCESS);
}

static void read_entry(Reader *reader, json_object *entry, json_object *document)
{
    const char *name = metadata(entry, document, "name"), *unit = metadata(entry, document, "unit");
    if (!name)
        return reader_fault(reader, "the metadata has no \"name\"");
    Benchmark *benchmark =
        benchmark_set_add(reader->set, name, NULL, measure_from_unit(unit ? unit : "second"));
    json_object *runs = json_get(entry, "runs");
    for (size_t i = 0; i < json_length(runs); i++)
        read_run(reader, benchmark, json_at(runs, i));
    reader_set_origin(reader, metadata(entry, document, "cpu_model_name"),
                      metadata(entry, document, "commit_id"));
}

static void read_pyperf(Reader *reader, json_object *document)
{
    reader_each(reader, document, "benchmarks", read_entry);
}

const JsonFormat pyperf_format = {"pyperf", recognise, read_pyperf, .in_one_pass = true};
