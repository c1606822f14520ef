#include "import/own.h"

#include "import/reader.h"
#include <math.h>
#include <printbuf.h>

enum { KNOWN_SCHEMA = 1 };

static bool recognise(json_object *document)
{
    return json_object_is_type(json_get(document, "schema"), json_type_int) &&
           (json_get(document, "results") || json_get(document, "report"));
}

bool own_has_report(json_object *document)
{
    return recognise(document) && json_get_number(document, "schema") <= KNOWN_SCHEMA &&
           json_length(json_get(document, "report"));
}

static const char *unit_name(const Measure *measure)
{
    static const char *const names[][2] = {
        [UNIT_SECONDS] = {"second", "second/second"},
        [UNIT_BYTES] = {"byte", "byte/second"},
        [UNIT_COUNT] = {"count", "count/second"},
    };
    return names[measure->unit][measure->per_second];
}

static void write_summary(json_object *entry, Summary summary)
{
    json_set_number(entry, "mean", summary.mean);
    json_set_number(entry, "stddev", summary.stddev);
    json_set_number(entry, "median", summary.median);
    json_set_number(entry, "min", summary.min);
    json_set_number(entry, "max", summary.max);
    json_set_integer(entry, "count", (gint64)summary.count);
}

/* Readers of hyperfine's shape expect seconds, so a rate is given as the time for one of what it
 * counts, and as itself under `rate`. */
static void write_rate(json_object *entry, const Benchmark *benchmark)
{
    Summary rate = benchmark->summary;
    write_summary(entry, (Summary){rate.count, 1 / rate.mean, rate.stddev / rate.mean / rate.mean,
                                   1 / rate.median, 1 / rate.max, 1 / rate.min});
    g_autoptr(GArray) times = g_array_copy(benchmark->values);
    for (guint i = 0; i < times->len; i++)
        g_array_index(times, double, i) = 1 / g_array_index(times, double, i);
    json_object_object_add(entry, "times", json_numbers_for_export(times));
    write_summary(json_ensure_object(entry, "rate"), rate);
    json_object_object_add(json_get(entry, "rate"), "values",
                           json_numbers_for_export(benchmark->values));
}

static void write_grouping(json_object *entry, const Benchmark *benchmark)
{
    guint processes = benchmark_processes(benchmark);
    json_set_integer(entry, "processes", processes);
    if (processes < 2 || processes >= benchmark->values->len)
        return;
    json_object *ends = json_ensure_array(entry, "process_ends");
    for (guint i = 0; i < processes; i++)
        json_object_array_add(ends,
                              json_object_new_int64(g_array_index(benchmark->ends, guint, i)));
}

void own_write_benchmark(json_object *document, const Benchmark *benchmark, const char *side)
{
    const Measure *measure = &benchmark->measure;
    json_object *entry =
        json_append_object(document, benchmark->secondary ? "secondary_results" : "results");
    json_set_text(entry, "command", benchmark->name);
    if (side)
        json_set_text(entry, "side", side);
    json_set_text(entry, "metric", measure_key(measure));
    json_set_text(entry, "unit", unit_name(measure));
    const char *better = measure->higher_is_better ? "higher" : "lower";
    json_set_text(entry, "better", measure->undirected ? NULL : better);
    if (measure->exact)
        json_set_bool(entry, "exact", true);
    if (measure->per_second) {
        write_rate(entry, benchmark);
    } else {
        write_summary(entry, benchmark->summary);
        json_object_object_add(entry, "times", json_numbers_for_export(benchmark->values));
    }
    write_grouping(entry, benchmark);
}

/* Commands that time processes write plain hyperfine entries, in seconds. */
static Measure measure_of(Reader *reader, json_object *entry)
{
    if (!json_get(entry, "unit"))
        return measure_from_unit("s");
    Measure measure = measure_from_unit(reader_text(reader, entry, "unit"));
    const char *better = json_get_text(entry, "better");
    measure.undirected = !better;
    measure.higher_is_better = g_strcmp0(better, "higher") == 0;
    measure.exact = json_object_get_boolean(json_get(entry, "exact"));
    return measure_named(measure, reader_text(reader, entry, "metric"));
}

static void read_benchmark(Reader *reader, json_object *entry, bool secondary)
{
    /* Of a comparison, the later side is the one to carry forward. */
    if (g_strcmp0(json_get_text(entry, "side"), "old") == 0)
        return;
    Benchmark *benchmark = benchmark_set_add(reader->set, reader_text(reader, entry, "command"),
                                             NULL, measure_of(reader, entry));
    benchmark->secondary = secondary;
    benchmark->summary_of_processes = json_get_number(entry, "processes") != 1;
    json_object *rate = json_get(entry, "rate"), *ends = json_get(entry, "process_ends");
    json_object *values = rate ? json_get(rate, "values") : json_get(entry, "times");
    for (size_t i = 0, process = 0; i < json_length(values); i++) {
        benchmark_add(benchmark, reader_value(reader, json_at(values, i), "times"));
        if (ends ? json_as_number(json_at(ends, process)) == (double)i + 1
                 : benchmark->summary_of_processes) {
            benchmark_end_process(benchmark);
            process++;
        }
    }
    if (json_get(rate ? rate : entry, "mean"))
        reader_set_summary(reader, benchmark, rate ? rate : entry, "count");
}

static void read_main(Reader *reader, json_object *entry, json_object *document G_GNUC_UNUSED)
{
    read_benchmark(reader, entry, false);
}

static void read_secondary(Reader *reader, json_object *entry, json_object *document G_GNUC_UNUSED)
{
    read_benchmark(reader, entry, true);
}

static void read_own(Reader *reader, json_object *document)
{
    if (json_get_number(document, "schema") > KNOWN_SCHEMA)
        return reader_fault(reader, "a later version of whyslower wrote this; upgrade to read it");
    reader->set->rival_benchmarks = !json_get(json_at(json_get(document, "results"), 0), "unit");
    reader_each(reader, document, "results", read_main);
    reader_each(reader, document, "secondary_results", read_secondary);
}

const JsonFormat own_format = {"whyslower", recognise, read_own};
