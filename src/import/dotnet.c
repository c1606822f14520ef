/* BenchmarkDotNet's JSON exporters. Each launch is a process. */
#include "import/reader.h"

#include "import/text.h"
#include <math.h>
#include <string.h>

static bool recognise(const Node *document)
{
    return node_kind(node_get(document, "Benchmarks")) == NODE_ARRAY;
}

/* DisplayInfo is "Type.Method: Job(Settings) [Parameters]". */
static char *job_of(const Node *entry)
{
    const char *display = node_get_text(entry, "DisplayInfo");
    const char *job = display ? strstr(display, ": ") : NULL;
    if (!job)
        return NULL;
    job += 2;
    const char *parameters = strstr(job, " ["), *settings = strchr(job, '(');
    size_t size = parameters ? (size_t)(parameters - job) : strlen(job);
    if (!settings || settings >= job + size)
        return g_strndup(job, size);
    /* A job without a name gets a generated one, and its settings say more. */
    if (g_str_has_prefix(job, "Job-") && job[size - 1] == ')')
        return g_strndup(settings + 1, job + size - settings - 2);
    return g_strndup(job, settings - job);
}

static char *name_of(Reader *reader, const Node *entry)
{
    if (node_get_text(entry, "FullName"))
        return g_strdup(reader_text(reader, entry, "FullName"));
    const char *parameters = node_get_text(entry, "Parameters");
    g_autofree char *suffix =
        parameters && *parameters ? g_strdup_printf("(%s)", parameters) : NULL;
    const char *type = reader_text(reader, entry, "Type");
    return g_strconcat(type, ".", reader_text(reader, entry, "Method"), suffix, NULL);
}

/* Result rows are the Actual ones without the overhead and the outliers. */
static void read_measurements(Reader *reader, Benchmark *benchmark, const Node *rows)
{
    double launch = NAN;
    for (size_t i = 0; i < node_length(rows); i++) {
        const Node *row = node_at(rows, i);
        const char *mode = node_get_text(row, "IterationMode");
        const char *stage = node_get_text(row, "IterationStage");
        if (!mode || !stage || !text_is_one_of(mode, "Workload"))
            continue;
        if (reader_number(reader, row, "LaunchIndex") != launch)
            benchmark_end_process(benchmark);
        launch = reader_number(reader, row, "LaunchIndex");
        double nanoseconds = reader_number(reader, row, "Nanoseconds");
        nanoseconds /= reader_number(reader, row, "Operations");
        if (text_is_one_of(stage, "Result"))
            benchmark_add(benchmark, nanoseconds);
        else if (text_is_one_of(stage, "Warmup|Actual"))
            benchmark_add_to_series(benchmark, nanoseconds);
    }
}

static void read_statistics(Reader *reader, Benchmark *benchmark, const Node *statistics)
{
    const Node *values = node_get(statistics, "OriginalValues");
    if (values)
        reader_add_values(reader, benchmark, values, "OriginalValues", ONE_PROCESS);
    Summary summary = {reader_count(reader_optional(reader, statistics, "N"))};
    summary.mean = reader_number(reader, statistics, "Mean");
    summary.stddev = reader_optional(reader, statistics, "StandardDeviation");
    summary.median = reader_optional(reader, statistics, "Median");
    summary.min = reader_optional(reader, statistics, "Min");
    summary.max = reader_optional(reader, statistics, "Max");
    benchmark_set_summary(benchmark, summary);
}

static void read_entry(Reader *reader, const Node *entry, const Node *document G_GNUC_UNUSED)
{
    g_autofree char *name = name_of(reader, entry);
    g_autofree char *job = job_of(entry);
    if (!node_get(entry, "Statistics"))
        return benchmark_set_add_failure(reader->set, name);
    Benchmark *main = benchmark_set_add(reader->set, name, job, measure_from_unit("ns"));
    read_measurements(reader, main, node_get(entry, "Measurements"));
    if (!main->values->len)
        read_statistics(reader, main, node_get(entry, "Statistics"));

    const Node *allocated = node_get(node_get(entry, "Memory"), "BytesAllocatedPerOperation");
    if (allocated)
        reader_add_values(reader, reader_add_secondary(reader, main, measure_from_unit("B/op")),
                          allocated, "BytesAllocatedPerOperation", ONE_PROCESS);
}

static void read_dotnet(Reader *reader, const Node *document)
{
    const Node *host = node_get(document, "HostEnvironmentInfo");
    reader_set_origin(reader, node_get_text(host, "ProcessorName"), NULL);
    reader->set->rival_variants = true;
    reader_each(reader, document, "Benchmarks", read_entry);
}

const JsonFormat dotnet_format = {"BenchmarkDotNet", recognise, read_dotnet};
