/* LNT's report files, versions 1 and 2, and the results of llvm-lit -o. Each value is a process. */
#include "import/reader.h"

#include "import/text.h"
#include <string.h>

enum { STATUS_FAIL = 1 };

static bool recognise(const Node *document)
{
    return (node_get(document, "Tests") && node_get(document, "Run")) ||
           (node_get(document, "tests") &&
            (node_get(document, "run") || node_get(document, "format_version") ||
             node_get(document, "__version__")));
}

static Measure measure_of(const char *metric)
{
    static const struct {
        const char *names, *metric, *unit;
    } known[] = {
        {"exec|exec_time|execution_time|wall|wall_time", "time", "s"},
        {"compile|compile_time", "compile time", "s"},
        {"link_time", "link time", "s"},
        {"user|user_time", "user time", "s"},
        {"sys|sys_time", "system time", "s"},
        {"mem|mem_bytes", "memory", "B"},
        {"size|size_bytes", "size", "B"},
        {"code_size", "code size", "B"},
    };
    Measure measure = measure_from_unit(g_str_has_prefix(metric, "size.") ? "B" : metric);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (text_is_one_of(metric, known[i].names)) {
            measure = measure_from_unit(known[i].unit);
            metric = known[i].metric;
            break;
        }
    }
    measure.exact = measure.unit == UNIT_BYTES && strstr(metric, "size");
    return measure_named(measure, metric);
}

static void read_metric(Reader *reader, const char *test, const char *metric, const Node *values)
{
    const Node *first = node_length(values) ? node_at(values, 0) : values;
    if (g_str_has_suffix(metric, "status")) {
        bool failed = node_as_number(values) == STATUS_FAIL;
        for (size_t i = 0; i < node_length(values); i++)
            failed |= node_as_number(node_at(values, i)) == STATUS_FAIL;
        if (failed)
            benchmark_set_add_failure(reader->set, test);
        return;
    }
    Measure measure = measure_of(metric);
    /* Hashes, profiles and the like are text. */
    if (!first || (measure.undirected && node_kind(first) != NODE_NUMBER))
        return;
    Benchmark *benchmark = benchmark_set_ensure(reader->set, test, NULL, measure);
    benchmark->secondary = !g_str_equal(measure.metric, "time");
    reader_add_values(reader, benchmark, values, metric, PROCESS_EACH);
}

/* A name is "suite.test.metric", perhaps with ".status" after it. */
static void read_version_1(Reader *reader, const Node *test, const Node *document)
{
    const char *full = reader_text(reader, test, "Name");
    const char *tag = node_get_text(node_get(node_get(document, "Run"), "Info"), "tag");
    bool tagged = tag && g_str_has_prefix(full, tag) && full[strlen(tag)] == '.';
    g_autofree char *name = g_strdup(tagged ? full + strlen(tag) + 1 : full);
    char *dot = strrchr(name, '.');
    if (!dot)
        return reader_fault(reader, "the name \"%.60s\" does not end in a metric", full);
    *dot = 0;
    if (g_str_equal(dot + 1, "status") && strchr(name, '.'))
        *strrchr(name, '.') = 0;
    read_metric(reader, name, dot + 1, node_get(test, "Data"));
}

static void read_version_2(Reader *reader, const Node *test, const Node *document G_GNUC_UNUSED)
{
    const char *name = reader_text(reader, test, "name"), *code = node_get_text(test, "code");
    if (code && !text_is_one_of(code, "PASS|FLAKYPASS|XPASS"))
        return benchmark_set_add_failure(reader->set, name);
    const Node *metrics = code ? node_get(test, "metrics") : test;
    for (size_t i = 0; i < node_members(metrics); i++)
        if (!text_is_one_of(node_key(metrics, i), "name|id"))
            read_metric(reader, name, node_key(metrics, i), node_member(metrics, i));
}

static void read_lnt(Reader *reader, const Node *document)
{
    reader_set_origin(reader, node_get_text(node_get(document, "Machine"), "Name"),
                      node_get_text(node_get(node_get(document, "Run"), "Info"), "run_order"));
    reader_set_origin(reader, node_get_text(node_get(document, "machine"), "name"),
                      node_get_text(node_get(document, "run"), "llvm_project_revision"));
    reader_each(reader, document, "Tests", read_version_1);
    reader_each(reader, document, "tests", read_version_2);
    /* A program that crashed or gave wrong output still has a time, often a short one. */
    benchmark_set_void_failures(reader->set);
}

const JsonFormat lnt_format = {"LNT", recognise, read_lnt};
