/* hyperfine's --export-json, versions 1 and 2. */
#include "import/reader.h"

static bool recognise(const Node *document)
{
    const Node *first = node_at(node_get(document, "results"), 0);
    return node_get(first, "mean") || node_get(first, "times") || node_get(first, "summary") ||
           node_get(first, "measurements");
}

static const char *name_of(Reader *reader, const Node *result)
{
    const char *name = node_get_text(result, "name");
    return name && *name ? name : reader_text(reader, result, "command");
}

/* Version 1's memory column is a running maximum over all commands, so it is left out. */
static void read_version_1(Reader *reader, const Node *result)
{
    Benchmark *benchmark =
        benchmark_set_add(reader->set, name_of(reader, result), NULL, measure_from_unit("s"));
    benchmark->summary_of_processes = true;
    reader_count_failed_runs(benchmark, result);
    if (node_get(result, "times"))
        reader_add_values(reader, benchmark, node_get(result, "times"), "times", PROCESS_EACH);
    if (!benchmark->values->len)
        reader_set_summary(reader, benchmark, result, "runs");
}

/* {value, unit} or {mean, ..., unit}. Counters have no unit. */
static Measure measure_of(const char *metric, const Node *quantity)
{
    const char *unit = node_get_text(quantity, "unit");
    Measure measure = measure_from_unit(unit ? unit : "");
    measure.undirected = false;
    return measure_named(measure, g_str_equal(metric, "time_wall_clock") ? "time" : metric);
}

static void read_version_2(Reader *reader, const Node *result)
{
    Benchmark *main =
        benchmark_set_add(reader->set, name_of(reader, result), NULL, measure_from_unit("s"));
    const Node *runs = node_get(result, "measurements");
    for (size_t i = 0; i < node_length(runs); i++) {
        const Node *run = node_at(runs, i);
        if (node_kind(run) != NODE_OBJECT)
            return reader_fault(reader, "measurement %zu is not an object", i);
        main->failed_runs += node_get_number(run, "exit_code") > 0;
        for (size_t m = 0; m < node_members(run); m++) {
            const char *metric = node_key(run, m);
            const Node *quantity = node_member(run, m);
            if (node_get(quantity, "value"))
                reader_add_values(reader,
                                  reader_add_secondary(reader, main, measure_of(metric, quantity)),
                                  node_get(quantity, "value"), metric, PROCESS_EACH);
        }
    }
    const Node *summary = node_get(node_get(result, "summary"), "time_wall_clock");
    if (!main->values->len && summary) {
        main = reader_add_secondary(reader, main, measure_of("time_wall_clock", summary));
        main->summary_of_processes = true;
        reader_set_summary(reader, main, summary, "count");
    }
}

static void read_result(Reader *reader, const Node *result, const Node *document G_GNUC_UNUSED)
{
    if (node_get(result, "measurements") || node_get(result, "summary"))
        read_version_2(reader, result);
    else
        read_version_1(reader, result);
}

static void read_hyperfine(Reader *reader, const Node *document)
{
    if (node_get_number(document, "schema_version") > 2)
        return reader_fault(reader, "hyperfine's schema version is above 2, the last one known");
    reader->set->rival_benchmarks = true;
    reader_each(reader, document, "results", read_result);
}

const JsonFormat hyperfine_format = {"hyperfine", recognise, read_hyperfine};
