#include "import/import.h"

#include "import/reader.h"
#include "import/text.h"
#include <string.h>

#define KNOWN_FORMATS                                                                         \
    "whyslower, hyperfine, Google Benchmark, JMH, BenchmarkDotNet, BenchmarkTools, Go, LNT, " \
    "pytest-benchmark, pyperf, criterion or CSV"

#define GO_EVENT "{\"Time\":"

static const JsonFormat *const json_formats[] = {
    &own_format,    &hyperfine_format, &pyperf_format,     &pytest_format,
    &gbench_format, &jmh_format,       &dotnet_format,     &julia_format,
    &lnt_format,    &criterion_format, &name_value_format,
};

static void check_values(Reader *reader)
{
    const BenchmarkSet *set = reader->set;
    *reader->place = 0;
    if (!set->benchmarks->len && set->failed->len)
        reader_fault(reader, "no benchmark has a measurement; \"%.80s\" failed",
                     (char *)set->failed->pdata[0]);
    else if (!set->benchmarks->len && g_strcmp0(set->format, "CSV") == 0)
        reader_fault(reader, "this is not a result of " KNOWN_FORMATS " with numbers in it");
    else if (!set->benchmarks->len)
        reader_fault(reader, "this %s file holds no measurements", set->format);
    for (guint i = 0; i < set->benchmarks->len; i++) {
        const Benchmark *benchmark = set->benchmarks->pdata[i];
        if (g_str_equal(benchmark->measure.metric, "time") &&
            (benchmark->summary.min < 0 || benchmark->summary.mean < 0))
            reader_fault(reader, "\"%.80s\" has a negative time", benchmark->name);
    }
}

BenchmarkSet *reader_finish(Reader *reader, GError **error)
{
    g_autoptr(BenchmarkSet) set = reader->set;
    if (!reader->fault) {
        benchmark_set_finish(set);
        check_values(reader);
    }
    if (!reader->fault)
        return g_steal_pointer(&set);
    g_propagate_error(error, reader->fault);
    return NULL;
}

static BenchmarkSet *import_json(char *text, const char *name, GError **error)
{
    g_autoptr(Node) document = node_parse(text, name, error);
    if (!document)
        return NULL;
    Reader reader = {benchmark_set_new(), name};
    for (size_t i = 0; i < G_N_ELEMENTS(json_formats) && !reader.set->format; i++) {
        if (json_formats[i]->recognise(document)) {
            reader.set->format = json_formats[i]->name;
            json_formats[i]->read(&reader, document);
        }
    }
    if (!reader.set->format)
        reader_fault(&reader, "this JSON is not a result of " KNOWN_FORMATS);
    return reader_finish(&reader, error);
}

/* "[INFO] ..." in a log and "[1]*1000,..." in a table are not JSON. */
static bool opens_json(const char *text, bool at_start)
{
    if (*text != '{' && *text != '[')
        return false;
    char next = text[1 + strspn(text + 1, " \t\r\n")];
    if (*text == '{')
        return at_start || next == '"';
    return next == '{' || (at_start && strchr("[]\"", next));
}

/* Whether `text` is meant as JSON. If so, a program's other output around it is blanked, which
 * keeps the positions in messages true. */
static bool isolate_json(char *text)
{
    const char *start = text + strspn(text, " \t\r\n");
    if (opens_json(start, true))
        return true;
    if (!strpbrk(start, "{["))
        return false;
    for (const char *end; *start && !opens_json(start, false);)
        start = text_next_line(start, &end);
    if (!*start || go_recognise(text))
        return false;
    char *last = strrchr(start, *start == '{' ? '}' : ']');
    if (last)
        last[1] = 0;
    for (char *c = text; c < start; c++)
        *c = *c == '\n' ? '\n' : ' ';
    return true;
}

/* Why text that is often mistaken for results cannot be used, or NULL. */
static const char *known_mistake(const char *text)
{
    g_autofree char *head = g_strndup(text, 4096);
    if (strstr(head, "window.BENCHMARK_DATA"))
        return "this is github-action-benchmark's history of many commits; use "
               "`whyslower history changes`";
    if (strstr(head, "\u2502") || strstr(head, "/op,CI"))
        return "this is benchstat's summary; give the output of `go test -bench` itself";
    if (strstr(head, "Run on (") || (strstr(head, " CPU ") && strstr(head, " Iterations")))
        return "this is Google Benchmark's console output; run it with --benchmark_format=json";
    if (g_str_has_prefix(head, GO_EVENT))
        return "this is the output of `go test -json`; run it without -json";
    if (strstr(head, "# JMH version"))
        return "this is JMH's console output; run it with `-rf json` and give that file";
    return NULL;
}

BenchmarkSet *import_overwriting(char *text, const char *name, GError **error)
{
    const char *mistake = known_mistake(text);
    if (!g_str_has_prefix(text, GO_EVENT) && isolate_json(text))
        return import_json(text, name, error);
    Reader reader = {benchmark_set_new(), name};
    if (go_recognise(text))
        go_read(&reader, text);
    if (mistake && !reader.set->benchmarks->len)
        reader_fault(&reader, "%s", mistake);
    else if (!reader.set->format)
        table_read(&reader, text);
    return reader_finish(&reader, error);
}

BenchmarkSet *import_text(const char *text, size_t size, const char *name, GError **error)
{
    if (!text_check(text, size, name, error))
        return NULL;
    g_autofree char *copy = g_strndup(text, size);
    return import_overwriting(copy, name, error);
}
