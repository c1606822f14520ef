/* Criterion.rs, which keeps a folder for each benchmark. All samples come from one process. */
#include "import/reader.h"

#include "import/text.h"
#include <math.h>

static bool is_sample(const Node *document)
{
    return (node_get(document, "iters") && node_get(document, "times")) ||
           (node_length(document) == 2 && node_length(node_at(document, 0)) &&
            !isnan(node_as_number(node_at(node_at(document, 0), 0)))); /* before 0.3.3 */
}

static double estimate(const Node *estimates, const char *key)
{
    return node_get_number(node_get(estimates, key), "point_estimate");
}

static bool recognise(const Node *document)
{
    return is_sample(document) || !isnan(estimate(document, "mean")) ||
           node_get(document, "full_id");
}

/* NULL if there is no such file. `text` gets what must outlive the result. */
static Node *read_member(Reader *reader, const char *folder, const char *name, char **text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (reader->fault || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;
    *text = text_load(path, &reader->fault);
    return *text ? node_parse(*text, path, &reader->fault) : NULL;
}

static void read_sample(Reader *reader, Benchmark *benchmark, const Node *sample)
{
    const Node *iters = node_length(sample) ? node_at(sample, 0) : node_get(sample, "iters");
    const Node *times = node_length(sample) ? node_at(sample, 1) : node_get(sample, "times");
    if (node_length(iters) != node_length(times))
        return reader_fault(reader, "there are %zu \"iters\" but %zu \"times\"", node_length(iters),
                            node_length(times));
    for (size_t i = 0; i < node_length(times); i++) {
        double nanoseconds = reader_value(reader, node_at(times, i), "times");
        benchmark_add(benchmark, nanoseconds / reader_value(reader, node_at(iters, i), "iters"));
    }
}

static void read_data(Reader *reader, const char *folder, const Node *data)
{
    g_autofree char *text = NULL;
    g_autoptr(Node) identity = read_member(reader, folder, "benchmark.json", &text);
    const char *name = node_get_text(identity, "full_id");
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
    g_autofree char *text = NULL;
    g_autoptr(Node) data = read_member(reader, folder, "sample.json", &text);
    if (!data)
        data = read_member(reader, folder, "estimates.json", &text);
    if (!data)
        return reader_fault(reader,
                            "this only names a benchmark; its sample.json is not beside it");
    reader->set->format = criterion_format.name;
    read_data(reader, folder, data);
}

static void read_criterion(Reader *reader, const Node *document)
{
    g_autofree char *folder = g_path_get_dirname(reader->file);
    if (node_get(document, "full_id"))
        criterion_read_folder(reader, folder);
    else
        read_data(reader, folder, document);
}

const JsonFormat criterion_format = {"criterion", recognise, read_criterion};
