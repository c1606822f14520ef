/* LNT's report files, versions 1 and 2, and the results of llvm-lit -o. Each value is a process. */
#include "import/reader.h"

#include "import/text.h"
#include <string.h>

static bool recognise(json_object *document)
{
    return (json_get(document, "Tests") && json_get(document, "Run")) ||
           (json_get(document, "tests") &&
            (json_get(document, "run") || json_get(document, "format_version") ||
             json_get(document, "__version__")));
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

static void read_metric(Reader *reader, const char *test, const char *metric, json_object *values)
{
    json_object *first = json_length(values) ? json_at(values, 0) : values;
    if (g_str_has_suffix(metric, "status")) {
        if (json_object_get_int(first) == 1)
            benchmark_set_add_failure(reader->set, test);
        return;
    }
    Measure measure = measure_of(metric);
    /* Hashes, profiles and the like are text. */
    if (!first || (measure.undirected && json_object_get_type(first) != json_type_double &&
                   json_object_get_type(first) != json_type_int))
        return;
    Benchmark *benchmark = benchmark_set_ensure(reader->set, test, NULL, measure);
    benchmark->secondary = !g_str_equal(measure.metric, "time");
    reader_add_values(reader, benchmark, values, metric, PROCESS_EACH);
}

/* A name is "suite.test.metric", perhaps with ".status" after it. */
static void read_version_1(Reader *reader, json_object *test, json_object *document)
{
    const char *full = reader_text(reader, test, "Name");
    const char *tag = json_get_text(json_get(json_get(document, "Run"), "Info"), "tag");
    bool tagged = tag && g_str_has_prefix(full, tag) && full[strlen(tag)] == '.';
    g_autofree char *name = g_strdup(tagged ? full + strlen(tag) + 1 : full);
    char *dot = strrchr(name, '.');
    if (!dot)
        return reader_fault(reader, "the name \"%.60s\" does not end in a metric", full);
    *dot = 0;
    if (g_str_equal(dot + 1, "status") && strchr(name, '.'))
        *strrchr(name, '.') = 0;
    read_metric(reader, name, dot + 1, json_get(test, "Data"));
}

static void read_version_2(Reader *reader, json_object *test, json_object *document G_GNUC_UNUSED)
{
    const char *name = reader_text(reader, test, "name"), *code = json_get_text(test, "code");
    if (code && !text_is_one_of(code, "PASS|FLAKYPASS|XPASS"))
        return benchmark_set_add_failure(reader->set, name);
    json_object *metrics = code ? json_get(test, "metrics") : test;
    if (!json_object_is_type(metrics, json_type_object))
        return;
    json_object_object_foreach(metrics, metric, values)
    {
        if (!text_is_one_of(metric, "name|id"))
            read_metric(reader, name, metric, values);
    }
}

static void read_lnt(Reader *reader, json_object *document)
{
    reader_set_origin(reader, json_get_text(json_get(document, "Machine"), "Name"), NULL);
    reader_set_origin(reader, json_get_text(json_get(document, "machine"), "name"), NULL);
    reader_each(reader, document, "Tests", read_version_1);
    reader_each(reader, document, "tests", read_version_2);
}

const JsonFormat lnt_format = {"LNT", recognise, read_lnt, .in_one_pass = true};
