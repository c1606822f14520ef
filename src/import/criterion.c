/* Criterion.rs, which keeps a folder for each benchmark. All samples come from one process. */
#include "import/reader.h"

#include "import/text.h"
#include <math.h>

static bool is_sample(json_object *document)
{
    return (json_get(document, "iters") && json_get(document, "times")) ||
           (json_length(document) == 2 && json_length(json_at(document, 0)) &&
            !isnan(json_as_number(json_at(json_at(document, 0), 0)))); /* before 0.3.3 */
}

static double estimate(json_object *estimates, const char *key)
{
    return json_get_number(json_get(estimates, key), "point_estimate");
}

static bool recognise(json_object *document)
{
    return is_sample(document) || !isnan(estimate(document, "mean")) ||
           json_get(document, "full_id");
}

/* NULL if there is no such file. */
static json_object *read_member(Reader *reader, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (reader->fault || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    g_autoptr(GBytes) bytes = text_read(path, &reader->fault);
    size_t size;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return text ? json_parse(text, size, path, &reader->fault) : NULL;
}

static void read_sample(Reader *reader, Benchmark *benchmark, json_object *sample)
{
    json_object *iters = json_length(sample) ? json_at(sample, 0) : json_get(sample, "iters");
    json_object *times = json_length(sample) ? json_at(sample, 1) : json_get(sample, "times");
    if (json_length(iters) != json_length(times))
        return reader_fault(reader, "there are %zu \"iters\" but %zu \"times\"", json_length(iters),
                            json_length(times));
    for (size_t i = 0; i < json_length(times); i++) {
        double nanoseconds = reader_value(reader, json_at(times, i), "times");
        benchmark_add(benchmark, nanoseconds / reader_value(reader, json_at(iters, i), "iters"));
    }
}

static void read_data(Reader *reader, const char *folder, json_object *data)
{
    g_autoptr(json_object) identity = read_member(reader, folder, "benchmark.json");
    const char *name = json_get_text(identity, "full_id");
    Benchmark *benchmark =
        benchmark_set_add(reader->set, name ? name : "benchmark", NULL, measure_from_unit("ns"));
    if (is_sample(data))
        read_sample(reader, benchmark, data);
    else
        benchmark_set_summary(benchmark,
                              (Summary){0, estimate(data, "mean"), estimate(data, "std_dev"),
                                        estimate(data, "median"), NAN, NAN});
}

void criterion_read_folder(Reader *reader, const char *folder)
{
    g_autoptr(json_object) data = read_member(reader, folder, "sample.json");
    if (!data)
        data = read_member(reader, folder, "estimates.json");
    if (!data)
        return reader_fault(reader,
                            "this only names a benchmark; its sample.json is not beside it");
    reader->set->format = criterion_format.name;
    read_data(reader, folder, data);
}

static void read_criterion(Reader *reader, json_object *document)
{
    g_autofree char *folder = g_path_get_dirname(reader->file);
    if (json_get(document, "full_id"))
        criterion_read_folder(reader, folder);
    else
        read_data(reader, folder, document);
}

const JsonFormat criterion_format = {"criterion", recognise, read_criterion};
