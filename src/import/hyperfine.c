/* hyperfine's --export-json, versions 1 and 2. */
#include "import/reader.h"

static bool recognise(json_object *document)
{
    json_object *first = json_at(json_get(document, "results"), 0);
    return json_get(first, "mean") || json_get(first, "times") || json_get(first, "summary") ||
           json_get(first, "measurements");
}

static const char *name_of(Reader *reader, json_object *result)
{
    const char *name = json_get_text(result, "name");
    return name && *name ? name : reader_text(reader, result, "command");
}

/* Version 1's memory column is a running maximum over all commands, so it is left out. */
static void read_version_1(Reader *reader, json_object *result)
{
    Benchmark *benchmark =
        benchmark_set_add(reader->set, name_of(reader, result), NULL, measure_from_unit("s"));
    benchmark->summary_of_processes = true;
    if (json_get(result, "times"))
        reader_add_values(reader, benchmark, json_get(result, "times"), "times", PROCESS_EACH);
    if (!benchmark->values->len)
        reader_set_summary(reader, benchmark, result, "runs");
}

/* {value, unit} or {mean, ..., unit}. Counters have no unit. */
static Measure measure_of(const char *metric, json_object *quantity)
{
    const char *unit = json_get_text(quantity, "unit");
    Measure measure = measure_from_unit(unit ? unit : "");
    measure.undirected = false;
    return measure_named(measure, g_str_equal(metric, "time_wall_clock") ? "time" : metric);
}

static void read_version_2(Reader *reader, json_object *result)
{
    Benchmark *main =
        benchmark_set_add(reader->set, name_of(reader, result), NULL, measure_from_unit("s"));
    json_object *runs = json_get(result, "measurements");
    for (size_t i = 0; i < json_length(runs); i++) {
        if (!json_object_is_type(json_at(runs, i), json_type_object))
            return reader_fault(reader, "measurement %zu is not an object", i);
        json_object_object_foreach(json_at(runs, i), metric, quantity)
        {
            if (json_get(quantity, "value"))
                reader_add_values(reader,
                                  reader_add_secondary(reader, main, measure_of(metric, quantity)),
                                  json_get(quantity, "value"), metric, PROCESS_EACH);
        }
    }
    json_object *summary = json_get(json_get(result, "summary"), "time_wall_clock");
    if (!main->values->len && summary) {
        main = reader_add_secondary(reader, main, measure_of("time_wall_clock", summary));
        main->summary_of_processes = true;
        reader_set_summary(reader, main, summary, "count");
    }
}

static void read_result(Reader *reader, json_object *result, json_object *document G_GNUC_UNUSED)
{
    if (json_get(result, "measurements") || json_get(result, "summary"))
        read_version_2(reader, result);
    else
        read_version_1(reader, result);
}

static void read_hyperfine(Reader *reader, json_object *document)
{
    if (json_get_number(document, "schema_version") > 2)
        return reader_fault(reader, "hyperfine's schema version is above 2, the last one known");
    reader->set->rival_benchmarks = true;
    reader_each(reader, document, "results", read_result);
}

const JsonFormat hyperfine_format = {"hyperfine", recognise, read_hyperfine, .in_one_pass = true};
