/* Recorded iteration times: a program's output, a table, or JSON. */
#include "import/import.h"
#include "import/iteration_number.h"
#include "import/iteration_source.h"
#include "import/node.h"
#include "import/text.h"
#include "stats/steady.h"

#include <math.h>

bool source_add_time(Source *source, Lap *lap, double value, const char *unit, Iteration place,
                     GError **error)
{
    if (!unit || isnan(unit_seconds(unit)))
        unit = source->format->unit;
    source->unit_assumed |= !unit;
    double seconds = unit ? number_in_seconds(value, unit) : value;
    if (!(seconds >= 0 && seconds < 1e9))
        return fail(error, "%s: %g is not the time of an iteration", source->path, value);
    if (!iterations_check_count(++source->iterations, error)) {
        g_prefix_error(error, "%s: ", source->path);
        return false;
    }
    lap_append(lap, seconds, place);
    return true;
}

/* An array of times, or an array of such arrays, one for each process. */
static bool read_arrays(Source *source, const Node *array, const char *label, const char *unit,
                        GError **error)
{
    bool nested = node_kind(node_at(array, 0)) == NODE_ARRAY;
    for (size_t p = 0; p < (nested ? node_length(array) : 1); p++) {
        const Node *times = nested ? node_at(array, p) : array;
        Lap *lap = laps_add(source->laps, label);
        for (size_t i = 0; i < node_length(times); i++)
            if (!source_add_time(source, lap, node_as_number(node_at(times, i)), unit,
                                 (Iteration){0}, error))
                return false;
    }
    return true;
}

static bool read_harness(Source *source, char *text, GError **error)
{
    g_autoptr(BenchmarkSet) set = import_overwriting(text, source->path, error);
    for (guint b = 0; set && b < set->benchmarks->len; b++) {
        const Benchmark *benchmark = set->benchmarks->pdata[b];
        bool rate = benchmark->measure.per_second;
        if (benchmark->secondary || (!rate && benchmark->measure.unit != UNIT_SECONDS))
            continue;
        for (guint p = 0; p < benchmark->ends->len; p++) {
            g_autoptr(GArray) values = benchmark_series(benchmark, p);
            Lap *lap = laps_add(source->laps, benchmark->name);
            for (guint i = 0; i < values->len; i++) {
                double value = g_array_index(values, double, i);
                if (!source_add_time(source, lap, rate ? 1 / value : value, "s", (Iteration){0},
                                     error))
                    return false;
            }
        }
    }
    if (set && g_str_equal(set->format, "JMH"))
        g_ptr_array_add(source->notes,
                        g_strdup_printf("JMH leaves its warm-up iterations out of %s; its console "
                                        "output has them.",
                                        source->path));
    return set != NULL;
}

static bool read_export(Source *source, const Node *document, GError **error)
{
    const Node *exported = node_get(document, "series");
    source->interleaved = node_length(node_get(document, "results")) > 0;
    for (size_t i = 0; i < node_length(exported); i++) {
        const Node *series = node_at(exported, i), *times = node_get(series, "times");
        const char *name = node_get_text(series, "name");
        if (!times)
            return fail(error,
                        "%s had too many iterations to keep their times; `whyslower "
                        "report` shows it",
                        source->path);
        if (!read_arrays(source, times, name ? name : "", "s", error))
            return false;
    }
    return true;
}

static bool read_json(Source *source, char *text, GError **error)
{
    char first = text[strspn(text, "[ \t\r\n")];
    if (first == '{' && !strstr(text, "\"levels_differ\""))
        return read_harness(source, text, error);
    g_autoptr(Node) document = node_parse(text, source->path, error);
    return document && (first == '{' ? read_export(source, document, error)
                                     : read_arrays(source, document, "", NULL, error));
}

/* The lengths of the stretches that empty lines divide a Lap into. */
static GArray *block_lengths(const Lap *lap)
{
    GArray *lengths = g_array_new(false, true, sizeof(guint));
    const Iteration *details = (const Iteration *)lap->details->data;
    for (guint i = 0; i < lap->details->len; i++) {
        if (i == 0 || details[i].block != details[i - 1].block)
            g_array_set_size(lengths, lengths->len + 1);
        g_array_index(lengths, guint, lengths->len - 1)++;
    }
    return lengths;
}

/* Empty lines separate processes if they cut a series into equal parts. Others are just empty.
 * Takes the Lap. */
static void split_lap(Source *source, Lap *lap, GPtrArray *into)
{
    g_autoptr(GArray) lengths = block_lengths(lap);
    guint shortest = G_MAXUINT, longest = 0;
    for (guint i = 0; i < lengths->len; i++) {
        shortest = MIN(shortest, g_array_index(lengths, guint, i));
        longest = MAX(longest, g_array_index(lengths, guint, i));
    }
    bool plausible = lengths->len > 1 && shortest >= STEADY_MIN_ITERATIONS;
    if (plausible && shortest != longest && into->len == 0)
        g_ptr_array_add(source->notes,
                        g_strdup_printf("The empty lines in %s were passed over. They separate "
                                        "processes only if all parts have the same length.",
                                        source->path));
    if (lap->seconds->len > 0 && !(plausible && shortest == longest)) {
        g_ptr_array_add(into, lap);
        return;
    }
    for (guint start = 0, length = longest; start < lap->seconds->len; start += length) {
        Lap *part = laps_add(into, lap->label);
        part->last_digit = lap->last_digit;
        g_array_append_vals(part->seconds, &g_array_index(lap->seconds, double, start), length);
        g_array_append_vals(part->details, &g_array_index(lap->details, Iteration, start), length);
    }
    lap_free(lap);
}

/* The readers of tables and JSON hold every value before any is counted. */
static bool check_size(const char *text, GError **error)
{
    bool json = strchr("[{", text[strspn(text, " \t\r\n")]);
    guint lines = 0, cells = 0;
    for (; *text; text++) {
        lines += *text == '\n';
        cells += *text == ',' || *text == ';' || (*text == '\t' && !json);
    }
    return iterations_check_count(MAX(lines - lines / 16, json ? cells : cells / 4), error);
}

/* Overwrites `text`. */
static bool read_text(Source *source, char *text, GError **error)
{
    /* Bare numbers are left to the table reader, which knows separators from decimal commas. */
    IterationFormat format = *source->format;
    format.unit = format.pattern ? format.unit : NULL;
    g_autoptr(GPtrArray) lines =
        check_size(text, error) ? iterations_parse(text, strlen(text), &format, 0, error) : NULL;
    if (!lines) {
        g_prefix_error(error, "%s: ", source->path);
        return false;
    }
    const char *start = text + strspn(text, " \t\r\n");
    bool headed = lines->len == 1 && ((Lap *)lines->pdata[0])->seconds->len == 1;
    if ((lines->len > 0 && !headed) || format.pattern || !*start) {
        g_ptr_array_extend_and_steal(source->laps, g_steal_pointer(&lines));
        return true;
    }
    return strchr("[{", *start) ? read_json(source, text, error)
                                : source_read_table(source, text, error);
}

/* Whether a second label began before the first had ended. */
static bool labels_take_turns(const GPtrArray *laps)
{
    const Lap *first = NULL;
    guint first_end = 0, second_start = G_MAXUINT;
    for (guint i = 0; i < laps->len; i++) {
        const Lap *lap = laps->pdata[i];
        const Iteration *details = (const Iteration *)lap->details->data;
        if (lap->details->len < STEADY_MIN_ITERATIONS)
            continue;
        first = first ? first : lap;
        if (g_str_equal(lap->label, first->label))
            first_end = MAX(first_end, details[lap->details->len - 1].offset);
        else
            second_start = MIN(second_start, details[0].offset);
    }
    return second_start < first_end;
}

GPtrArray *iterations_read(const char *path, const IterationFormat *format, bool *interleaved,
                           GPtrArray *notes, GError **error)
{
    g_autofree char *text = text_load(path, error), *start = g_strndup(text, 1000);
    g_autoptr(GPtrArray) whole = laps_new(), laps = laps_new();
    Source source = {path, format, whole, notes};
    if (!text || !read_text(&source, text, error))
        return NULL;
    *interleaved = source.interleaved || labels_take_turns(whole);
    for (guint i = 0; i < whole->len; i++)
        split_lap(&source, g_steal_pointer(&whole->pdata[i]), laps);
    if (laps->len == 0) {
        iterations_missing(path, start, format, error);
        return NULL;
    }
    if (source.unit_assumed)
        g_ptr_array_add(notes, g_strdup_printf("%s names no unit, so seconds were assumed. "
                                               "Give another with --unit.",
                                               path));
    return g_steal_pointer(&laps);
}
