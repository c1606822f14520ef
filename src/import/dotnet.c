/* BenchmarkDotNet's JSON exporters. Each launch is a process. */
#include "import/reader.h"

#include "import/text.h"
#include <math.h>
#include <string.h>

static bool recognise(json_object *document)
{
    return json_object_is_type(json_get(document, "Benchmarks"), json_type_array);
}

/* DisplayInfo is "Type.Method: Job(Settings) [Parameters]". */
static char *job_of(json_object *entry)
{
    const char *display = json_get_text(entry, "DisplayInfo");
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

static char *name_of(Reader *reader, json_object *entry)
{
    if (json_get_text(entry, "FullName"))
        return g_strdup(reader_text(reader, entry, "FullName"));
    const char *parameters = json_get_text(entry, "Parameters");
    g_autofree char *suffix =
        parameters && *parameters ? g_strdup_printf("(%s)", parameters) : NULL;
    const char *type = reader_text(reader, entry, "Type");
    return g_strconcat(type, ".", reader_text(reader, entry, "Method"), suffix, NULL);
}

/* Result rows are the Actual ones without the overhead and the outliers. */
static void read_measurements(Reader *reader, Benchmark *benchmark, json_object *rows)
{
    double launch = NAN;
    for (size_t i = 0; i < json_length(rows); i++) {
        json_object *row = json_at(rows, i);
        const char *mode = json_get_text(row, "IterationMode");
        const char *stage = json_get_text(row, "IterationStage");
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

static void read_statistics(Reader *reader, Benchmark *benchmark, json_object *statistics)
{
    json_object *values = json_get(statistics, "OriginalValues");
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

static void read_entry(Reader *reader, json_object *entry, json_object *document G_GNUC_UNUSED)
{
    g_autofree char *name = name_of(reader, entry);
    g_autofree char *job = job_of(entry);
    if (!json_get(entry, "Statistics"))
        return benchmark_set_add_failure(reader->set, name);
    Benchmark *main = benchmark_set_add(reader->set, name, job, measure_from_unit("ns"));
    read_measurements(reader, main, json_get(entry, "Measurements"));
    if (!main->values->len)
        read_statistics(reader, main, json_get(entry, "Statistics"));

    json_object *allocated = json_get(json_get(entry, "Memory"), "BytesAllocatedPerOperation");
    if (allocated)
        reader_add_values(reader, reader_add_secondary(reader, main, measure_from_unit("B/op")),
                          allocated, "BytesAllocatedPerOperation", ONE_PROCESS);
}

static void read_dotnet(Reader *reader, json_object *document)
{
    json_object *host = json_get(document, "HostEnvironmentInfo");
    reader_set_origin(reader, json_get_text(host, "ProcessorName"), NULL);
    reader->set->rival_variants = true;
    reader_each(reader, document, "Benchmarks", read_entry);
}

const JsonFormat dotnet_format = {"BenchmarkDotNet", recognise, read_dotnet, .in_one_pass = true};
