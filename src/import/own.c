#include "import/own.h"

#include <math.h>
#include <printbuf.h>

bool own_has_report(json_object *document)
{
    return json_get_number(document, "schema") <= KNOWN_SCHEMA &&
           json_length(json_get(document, "report"));
}

json_object *own_report_in(const char *text)
{
    bool likely = text[strspn(text, " \t\r\n")] == '{' && strstr(text, "\"report\"");
    g_autoptr(json_object) document = likely ? json_parse(text, strlen(text), "", NULL) : NULL;
    return own_has_report(document) ? g_steal_pointer(&document) : NULL;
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
