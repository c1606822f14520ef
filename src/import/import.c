#include "import/import.h"

#include "import/own.h"
#include "import/reader.h"
#include "import/text.h"
#include <string.h>

#define KNOWN_FORMATS                                                                         \
    "whyslower, hyperfine, Google Benchmark, JMH, BenchmarkDotNet, BenchmarkTools, Go, LNT, " \
    "pytest-benchmark, pyperf, criterion or CSV"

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

static const JsonFormat *format_of(json_object *document)
{
    for (size_t i = 0; i < G_N_ELEMENTS(json_formats); i++)
        if (json_formats[i]->recognise(document))
            return json_formats[i];
    return NULL;
}

BenchmarkSet *import_json(json_object *document, const char *name, GError **error)
{
    Reader reader = {benchmark_set_new(), name};
    const JsonFormat *format = format_of(document);
    if (format) {
        reader.set->format = format->name;
        format->read(&reader, document);
    } else {
        reader_fault(&reader, "this JSON is not a result of " KNOWN_FORMATS);
    }
    return reader_finish(&reader, error);
}

/* The quick way through a sound file. NULL for any other, whose fault the whole parse will name. */
static BenchmarkSet *import_outline(const char *text, const char *name)
{
    g_autoptr(Outline) outline = outline_parse(text, "results|benchmarks|tests");
    const JsonFormat *format = outline ? format_of(outline->document) : NULL;
    if (!format || !format->in_one_pass)
        return NULL;
    Reader reader = {benchmark_set_new(), name, .outline = outline};
    reader.set->format = format->name;
    format->read(&reader, outline->document);
    if (!reader.outline_read)
        reader_fault(&reader, "an entry is not valid");
    return reader_finish(&reader, NULL);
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

/* Whether `text` is meant as JSON, perhaps among a program's other output. If so, `document` gets
 * it, or NULL and an error. */
static bool parse_json(const char *text, size_t size, const char *name, json_object **document,
                       GError **error)
{
    const char *start = text + strspn(text, " \t\r\n");
    if (opens_json(start, true)) {
        *document = json_parse(text, size, name, error);
        return true;
    }
    for (const char *end; *start && !opens_json(start, false);)
        start = text_next_line(start, &end);
    if (!*start || go_recognise(text))
        return false;
    /* Blanking what comes before it keeps the positions in messages true. */
    const char *last = strrchr(start, *start == '{' ? '}' : ']');
    g_autofree char *alone = g_strndup(text, last ? (size_t)(last + 1 - text) : size);
    for (char *c = alone; c < alone + (start - text); c++)
        *c = *c == '\n' ? '\n' : ' ';
    *document = json_parse(alone, strlen(alone), name, error);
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
    if (strstr(head, "# JMH version"))
        return "this is JMH's console output; run it with `-rf json` and give that file";
    return NULL;
}

static BenchmarkSet *import_lines(const char *text, size_t size, const char *name, GError **error)
{
    Reader reader = {benchmark_set_new(), name};
    const char *mistake = known_mistake(text);
    if (go_recognise(text))
        go_read(&reader, text);
    if (mistake && !reader.set->benchmarks->len)
        reader_fault(&reader, "%s", mistake);
    else if (!reader.set->format)
        table_read(&reader, text, size);
    return reader_finish(&reader, error);
}

BenchmarkSet *import_text_unless_saved(const char *text, size_t size, const char *name,
                                       json_object **saved, GError **error)
{
    if (!text_check(text, size, name, error))
        return NULL;
    BenchmarkSet *set = import_outline(text, name);
    if (set)
        return set;
    g_autoptr(json_object) document = NULL;
    if (!parse_json(text, size, name, &document, error))
        return import_lines(text, size, name, error);
    if (saved && own_has_report(document))
        *saved = g_steal_pointer(&document);
    return document ? import_json(document, name, error) : NULL;
}

BenchmarkSet *import_text(const char *text, size_t size, const char *name, GError **error)
{
    return import_text_unless_saved(text, size, name, NULL, error);
}
