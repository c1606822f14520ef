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
    g_set_error(&reader->fault, WS_ERROR, WS_ERROR_FAILED, "%s: %s%s%s", reader->file,
                reader->place, *reader->place ? ": " : "", problem);
}

void reader_each(Reader *reader, json_object *parent, const char *key, EntryReader *read)
{
    json_object *entries = key ? json_get(parent, key) : parent;
    const Outline *outline = reader->outline;
    size_t held = json_length(entries);
    bool was_cut = outline && held == 1 && g_strcmp0(outline->key, key) == 0;
    size_t count = held + (was_cut ? outline_count(outline) : 0), i = 0;
    for (; i < count && !reader->fault; i++) {
        g_autoptr(json_object) entry =
            i < held ? json_object_get(json_at(entries, i)) : outline_entry(outline, i - held);
        if (!entry && was_cut)
            break;
        g_snprintf(reader->place, sizeof reader->place, ".%s[%zu]", key ? key : "", i);
        read(reader, entry, parent);
    }
    reader->outline_read |= was_cut && i == count;
    *reader->place = 0;
}

const char *reader_text(Reader *reader, json_object *object, const char *key)
{
    const char *text = json_get_text(object, key);
    if (!text || !*text)
        reader_fault(reader, "\"%s\" is missing, empty or not a string", key);
    return text ? text : "";
}

double reader_value(Reader *reader, json_object *value, const char *what)
{
    double number = NAN;
    switch (json_object_get_type(value)) {
    case json_type_double:
    case json_type_int:
        return json_object_get_double(value);
    case json_type_string:
        if (parse_number(json_object_get_string(value), &number))
            return number;
        if (text_is_one_of(json_object_get_string(value), "nan|+inf|-inf|inf|infinity|-infinity"))
            return NAN;
        break;
    default:
        break;
    }
    if (value)
        reader_fault(reader, "\"%s\" holds %.40s, which is not a number", what,
                     json_object_to_json_string(value));
    else
        reader_fault(reader, "\"%s\" lacks a number", what);
    return NAN;
}

double reader_number(Reader *reader, json_object *object, const char *key)
{
    return reader_value(reader, json_get(object, key), key);
}

double reader_optional(Reader *reader, json_object *object, const char *key)
{
    return json_get(object, key) ? reader_number(reader, object, key) : NAN;
}

Measure reader_time_unit(Reader *reader, const char *unit)
{
    Measure measure = measure_from_unit(unit);
    if (measure.unit != UNIT_SECONDS)
        reader_fault(reader, "\"%.40s\" is not a unit of time", unit);
    return measure;
}

void reader_add_values(Reader *reader, Benchmark *benchmark, json_object *values, const char *what,
                       Grouping grouping)
{
    bool is_array = json_object_is_type(values, json_type_array);
    for (size_t i = 0, count = is_array ? json_length(values) : 1; i < count; i++) {
        json_object *value = is_array ? json_object_array_get_idx(values, i) : values;
        benchmark_add(benchmark, reader_value(reader, value, what));
        if (grouping == PROCESS_EACH)
            benchmark_end_process(benchmark);
    }
    benchmark_end_process(benchmark);
}

size_t reader_count(double number)
{
    return number >= 1 && number < 1e15 ? (size_t)number : 0;
}

void reader_set_summary(Reader *reader, Benchmark *benchmark, json_object *object,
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
