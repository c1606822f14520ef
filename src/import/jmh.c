/* JMH's JSON. Each fork is a process. */
#include "import/reader.h"

#include "import/text.h"
#include <math.h>
#include <string.h>

static bool recognise(const Node *document)
{
    return node_get(node_at(document, 0), "primaryMetric");
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* "pkg.Class.method(kind=a, size=8)" */
static char *name_of(Reader *reader, const Node *entry)
{
    const char *method = reader_text(reader, entry, "benchmark");
    const Node *parameters = node_get(entry, "params");
    if (!node_members(parameters))
        return g_strdup(method);
    g_autoptr(GPtrArray) settings = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < node_members(parameters); i++) {
        const char *key = node_key(parameters, i), *text = node_as_text(node_member(parameters, i));
        double number = node_as_number(node_member(parameters, i));
        g_ptr_array_add(settings, text ? g_strconcat(key, "=", text, NULL)
                                       : g_strdup_printf("%s=%.15g", key, number));
    }
    g_ptr_array_sort(settings, compare_texts);
    g_ptr_array_add(settings, NULL);
    g_autofree char *joined = g_strjoinv(", ", (char **)settings->pdata);
    return g_strdup_printf("%s(%s)", method, joined);
}

/* Sample mode keeps [time, count] bins for each iteration. */
static double histogram_mean(Reader *reader, const Node *bins, double *samples)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < node_length(bins); i++) {
        double weight = reader_value(reader, node_at(node_at(bins, i), 1), "rawDataHistogram");
        sum += weight * reader_value(reader, node_at(node_at(bins, i), 0), "rawDataHistogram");
        count += weight;
    }
    *samples += count;
    return sum / count;
}

static void read_metric(Reader *reader, Benchmark *benchmark, const Node *metric)
{
    const Node *forks = node_get(metric, "rawData");
    for (size_t i = 0; i < node_length(forks); i++)
        reader_add_values(reader, benchmark, node_at(forks, i), "rawData", ONE_PROCESS);
    double samples = 0;
    const Node *histograms = node_get(metric, "rawDataHistogram");
    for (size_t i = 0; i < node_length(histograms); i++) {
        const Node *iterations = node_at(histograms, i);
        for (size_t j = 0; j < node_length(iterations); j++)
            benchmark_add(benchmark, histogram_mean(reader, node_at(iterations, j), &samples));
        benchmark_end_process(benchmark);
    }
    const Node *percentiles = forks ? NULL : node_get(metric, "scorePercentiles");
    Summary summary = {reader_count(samples), reader_number(reader, metric, "score"), NAN};
    summary.median = reader_optional(reader, percentiles, "50.0");
    summary.min = reader_optional(reader, percentiles, "0.0");
    summary.max = reader_optional(reader, percentiles, "100.0");
    benchmark_set_summary(benchmark, summary);
}

static void read_entry(Reader *reader, const Node *entry, const Node *document G_GNUC_UNUSED)
{
    const Node *primary = node_get(entry, "primaryMetric");
    Measure measure = measure_from_unit(reader_text(reader, primary, "scoreUnit"));
    if (measure.undirected)
        reader_fault(reader, "the unit \"%.40s\" is neither a time nor a rate", measure.metric);
    const char *mode = reader_text(reader, entry, "mode");
    if (text_is_one_of(mode, "ss|sample"))
        measure = measure_named(measure,
                                text_is_one_of(mode, "ss") ? "single-shot time" : "sampled time");
    g_autofree char *name = name_of(reader, entry);
    g_autofree char *threads = g_strdup_printf("threads=%g", node_get_number(entry, "threads"));
    Benchmark *main = benchmark_set_add(reader->set, name, threads, measure);
    read_metric(reader, main, primary);

    /* Of the profilers' metrics, only this one is a cost of the operation. Before 1.37 its name
     * began with a dot. */
    const Node *secondaries = node_get(entry, "secondaryMetrics");
    const Node *allocated = node_get(secondaries, "gc.alloc.rate.norm");
    allocated = allocated ? allocated : node_get(secondaries, "\u00b7gc.alloc.rate.norm");
    if (allocated)
        read_metric(reader, reader_add_secondary(reader, main, measure_from_unit("B/op")),
                    allocated);
}

static void read_jmh(Reader *reader, const Node *document)
{
    reader_each(reader, document, NULL, read_entry);
}

const JsonFormat jmh_format = {"JMH", recognise, read_jmh};
