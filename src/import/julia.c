/* Julia's BenchmarkTools.save(), a bare group, and PkgBenchmark's results. A value is
 * ["Type", {fields}], and everything comes from one process. */
#include "import/reader.h"

#include <string.h>

/* "Trial" for "BenchmarkTools.Trial"; "" for what is no typed value. */
static const char *type_of(json_object *node)
{
    json_object *type = json_at(node, 0);
    if (!json_object_is_type(type, json_type_string) || !json_at(node, 1))
        return "";
    const char *name = json_object_get_string(type), *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static bool is_saved(json_object *document)
{
    return json_get(json_at(document, 0), "BenchmarkTools");
}

static bool recognise(json_object *document)
{
    return is_saved(document) || json_get_text(document, "benchmarkgroup") ||
           g_str_equal(type_of(document), "BenchmarkGroup") ||
           g_str_has_prefix(type_of(document), "Trial");
}

static void read_trial(Reader *reader, const char *name, json_object *fields, const char *key)
{
    g_snprintf(reader->place, sizeof reader->place, "%s", name);
    Benchmark *main = benchmark_set_add(reader->set, name, NULL, measure_from_unit("ns"));
    reader_add_values(reader, main, json_get(fields, key), key, ONE_PROCESS);
    const char *const others[][2] = {{"memory", "B/op"}, {"allocs", "allocs/op"}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (json_get(fields, others[i][0]))
            reader_add_values(reader,
                              reader_add_secondary(reader, main, measure_from_unit(others[i][1])),
                              json_get(fields, others[i][0]), others[i][0], ONE_PROCESS);
}

static void read_node(Reader *reader, json_object *node, const char *path)
{
    const char *type = type_of(node), *name = *path ? path : "benchmark";
    json_object *fields = json_at(node, 1), *members = json_get(fields, "data");
    if (g_str_equal(type, "Trial")) {
        read_trial(reader, name, fields, "times");
    } else if (g_str_equal(type, "TrialEstimate")) {
        read_trial(reader, name, fields, "time");
    } else if (json_object_is_type(members, json_type_object)) {
        json_object_object_foreach(members, key, member)
        {
            g_autofree char *inner = g_strconcat(path, *path ? "/" : "", key, NULL);
            read_node(reader, member, inner);
        }
    }
}

static void read_saved(Reader *reader, json_object *document)
{
    if (!is_saved(document))
        return read_node(reader, document, "");
    json_object *values = json_at(document, 1);
    for (size_t i = 0; i < json_length(values); i++)
        read_node(reader, json_at(values, i), "");
}

static void read_julia(Reader *reader, json_object *document)
{
    const char *inner = json_get_text(document, "benchmarkgroup");
    if (!inner)
        return read_saved(reader, document);
    g_autofree char *name = g_strconcat(reader->file, ": .benchmarkgroup", NULL);
    g_autoptr(json_object) saved = json_parse(inner, strlen(inner), name, &reader->fault);
    reader_set_origin(reader, NULL, json_get_text(document, "commit"));
    read_saved(reader, saved);
}

const JsonFormat julia_format = {"BenchmarkTools", recognise, read_julia};
