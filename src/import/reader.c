#include "import/reader.h"

#include "import/text.h"
#include <math.h>

void reader_fault(Reader *reader, const char *format, ...)
{
    if (reader->fault)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (reader->list)
        g_snprintf(reader->place, sizeof reader->place, ".%s[%zu]", reader->list, reader->index);
    g_set_error(&reader->fault, WS_ERROR, WS_ERROR_FAILED, "%s: %s%s%s", reader->file,
                reader->place, *reader->place ? ": " : "", problem);
}

void reader_each(Reader *reader, const Node *parent, const char *key, EntryReader *read)
{
    const Node *entries = key ? node_get(parent, key) : parent;
    reader->list = key ? key : "";
    for (reader->index = 0; reader->index < node_length(entries) && !reader->fault; reader->index++)
        read(reader, node_at(entries, reader->index), parent);
    reader->list = NULL;
}

const char *reader_text(Reader *reader, const Node *object, const char *key)
{
    const char *text = node_get_text(object, key);
    if (!text || !*text)
        reader_fault(reader, "\"%s\" is missing, empty or not a string", key);
    return text ? text : "";
}

double reader_value(Reader *reader, const Node *value, const char *what)
{
    if (node_kind(value) == NODE_NUMBER)
        return node_as_number(value);
    double number;
    const char *text = node_as_text(value);
    if (text && parse_number(text, &number))
        return number;
    if (!text)
        reader_fault(reader, "\"%s\" lacks a number", what);
    else if (!text_is_one_of(text, "|nan|+inf|-inf|inf|infinity|-infinity"))
        reader_fault(reader, "\"%s\" holds \"%.40s\", which is not a number", what, text);
    return NAN;
}

double reader_number(Reader *reader, const Node *object, const char *key)
{
    return reader_value(reader, node_get(object, key), key);
}

double reader_optional(Reader *reader, const Node *object, const char *key)
{
    return node_get(object, key) ? reader_number(reader, object, key) : NAN;
}

Measure reader_time_unit(Reader *reader, const char *unit)
{
    if (g_strcmp0(unit, reader->time_unit) != 0)
        reader->time = measure_from_unit(reader->time_unit = unit);
    if (reader->time.unit != UNIT_SECONDS)
        reader_fault(reader, "\"%.40s\" is not a unit of time", unit);
    return reader->time;
}

void reader_add_values(Reader *reader, Benchmark *benchmark, const Node *values, const char *what,
                       Grouping grouping)
{
    bool is_array = node_kind(values) == NODE_ARRAY;
    for (size_t i = 0, count = is_array ? node_length(values) : 1; i < count; i++) {
        const Node *value = is_array ? node_at(values, i) : values;
        benchmark_add(benchmark, reader_value(reader, value, what));
        if (grouping == PROCESS_EACH)
            benchmark_end_process(benchmark);
    }
    benchmark_end_process(benchmark);
}

void reader_count_failed_runs(Benchmark *benchmark, const Node *entry)
{
    const Node *codes = node_get(entry, "exit_codes");
    for (size_t i = 0; i < node_length(codes); i++)
        benchmark->failed_runs += node_as_number(node_at(codes, i)) != 0;
}

size_t reader_count(double number)
{
    return number >= 1 && number < 1e15 ? (size_t)number : 0;
}

void reader_set_summary(Reader *reader, Benchmark *benchmark, const Node *object,
                        const char *count_key)
{
    Summary summary = {reader_count(reader_optional(reader, object, count_key))};
    summary.mean = reader_number(reader, object, "mean");
    summary.stddev = reader_optional(reader, object, "stddev");
    summary.median = reader_optional(reader, object, "median");
    summary.min = reader_optional(reader, object, "min");
    summary.max = reader_optional(reader, object, "max");
    benchmark_set_summary(benchmark, summary);
}

Benchmark *reader_add_secondary(Reader *reader, const Benchmark *main, Measure measure)
{
    guint before = reader->set->benchmarks->len;
    Benchmark *added = benchmark_set_ensure(reader->set, main->family, main->variant, measure);
    added->secondary |= reader->set->benchmarks->len > before;
    return added;
}

void reader_set_origin(Reader *reader, const char *machine, const char *commit)
{
    if (machine && *machine && !reader->set->machine)
        reader->set->machine = g_utf8_make_valid(machine, -1);
    if (commit && *commit && !reader->set->commit)
        reader->set->commit = g_utf8_make_valid(commit, -1);
}
