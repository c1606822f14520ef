/* Julia's BenchmarkTools.save(), a bare group, and PkgBenchmark's results. A value is
 * ["Type", {fields}], and everything comes from one process. */
#include "import/reader.h"

#include <string.h>

/* "Trial" for "BenchmarkTools.Trial"; "" for what is no typed value. */
static const char *type_of(const Node *node)
{
    const char *name = node_as_text(node_at(node, 0));
    if (!name || !node_at(node, 1))
        return "";
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static bool is_saved(const Node *document)
{
    return node_get(node_at(document, 0), "BenchmarkTools");
}

static bool recognise(const Node *document)
{
    return is_saved(document) || node_get_text(document, "benchmarkgroup") ||
           g_str_equal(type_of(document), "BenchmarkGroup") ||
           g_str_has_prefix(type_of(document), "Trial");
}

static void read_trial(Reader *reader, const char *name, const Node *fields, const char *key)
{
    g_snprintf(reader->place, sizeof reader->place, "%s", name);
    Benchmark *main = benchmark_set_add(reader->set, name, NULL, measure_from_unit("ns"));
    reader_add_values(reader, main, node_get(fields, key), key, ONE_PROCESS);
    const char *const others[][2] = {{"memory", "B/op"}, {"allocs", "allocs/op"}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (node_get(fields, others[i][0]))
            reader_add_values(reader,
                              reader_add_secondary(reader, main, measure_from_unit(others[i][1])),
                              node_get(fields, others[i][0]), others[i][0], ONE_PROCESS);
}

static void read_node(Reader *reader, const Node *node, const char *path)
{
    const char *type = type_of(node), *name = *path ? path : "benchmark";
    const Node *fields = node_at(node, 1), *members = node_get(fields, "data");
    if (g_str_equal(type, "Trial")) {
        read_trial(reader, name, fields, "times");
    } else if (g_str_equal(type, "TrialEstimate")) {
        read_trial(reader, name, fields, "time");
    } else {
        for (size_t i = 0; i < node_members(members); i++) {
            g_autofree char *inner =
                g_strconcat(path, *path ? "/" : "", node_key(members, i), NULL);
            read_node(reader, node_member(members, i), inner);
        }
    }
}

static void read_saved(Reader *reader, const Node *document)
{
    if (!is_saved(document))
        return read_node(reader, document, "");
    const Node *values = node_at(document, 1);
    for (size_t i = 0; i < node_length(values); i++)
        read_node(reader, node_at(values, i), "");
}

static void read_julia(Reader *reader, const Node *document)
{
    const char *inner = node_get_text(document, "benchmarkgroup");
    if (!inner)
        return read_saved(reader, document);
    g_autofree char *name = g_strconcat(reader->file, ": .benchmarkgroup", NULL);
    g_autofree char *text = g_strdup(inner);
    g_autoptr(Node) saved = node_parse(text, name, &reader->fault);
    reader_set_origin(reader, NULL, node_get_text(document, "commit"));
    read_saved(reader, saved);
}

const JsonFormat julia_format = {"BenchmarkTools", recognise, read_julia};
