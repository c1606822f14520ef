#include "import/iterations.h"

GPtrArray *laps_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)lap_free);
}

Lap *laps_add(GPtrArray *laps, const char *label)
{
    Lap *lap = g_new(Lap, 1);
    *lap = (Lap){g_utf8_make_valid(label, -1), g_array_new(false, false, sizeof(double)),
                 g_array_new(false, false, sizeof(Iteration))};
    g_ptr_array_add(laps, lap);
    return lap;
}

guint laps_longest(const GPtrArray *laps)
{
    guint longest = 0;
    for (guint i = 0; i < laps->len; i++)
        longest = MAX(longest, ((const Lap *)laps->pdata[i])->seconds->len);
    return longest;
}

void lap_free(Lap *lap)
{
    if (!lap)
        return;
    g_free(lap->label);
    g_array_unref(lap->seconds);
    g_array_unref(lap->details);
    g_free(lap);
}

void lap_append(Lap *lap, double seconds, Iteration details)
{
    if (details.span_s == 0)
        details.span_s = seconds;
    g_array_append_val(lap->seconds, seconds);
    g_array_append_val(lap->details, details);
}

double last_digit_of(const char *number)
{
    double digits = 0;
    for (; g_ascii_isdigit(*number) || *number == '.' || *number == ','; number++)
        digits = g_ascii_isdigit(*number) ? 10 * digits + (*number - '0') : digits;
    return digits > 0 ? 1 / digits : 0;
}

bool iterations_check_count(guint count, GError **error)
{
    return count <= ITERATIONS_MAX ||
           fail(error, "more than the limit of %d million iterations; time more work in each",
                ITERATIONS_MAX / 1000000);
}

char *label_without_digits(const char *label)
{
    GString *kept = g_string_new(NULL);
    for (; *label; label++)
        if (!g_ascii_isdigit(*label) && !strchr("#/", *label))
            g_string_append_c(kept, *label);
    return g_strstrip(g_string_free(kept, false));
}

GPtrArray *iterations_of_run(const GString *channel, const GString *output,
                             const IterationFormat *format, double wall_s, bool *on_channel,
                             GError **error)
{
    *on_channel = channel && channel->len > 0;
    const GString *text = *on_channel ? channel : output;
    if (text && text->len >= ITERATIONS_MAX_OUTPUT) {
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED,
                    "its output is beyond the limit of %d MiB; print less, or write the times "
                    "alone to the descriptor in $" ITERATION_CHANNEL_VARIABLE,
                    ITERATIONS_MAX_OUTPUT >> 20);
        return NULL;
    }
    return text ? iterations_parse(text->str, text->len, format, wall_s, error) : laps_new();
}

bool iterations_missing(const char *who, const char *text, const IterationFormat *format,
                        GError **error)
{
    enum { SHOWN_LINES = 8, SHOWN_BYTES = 1000 };
    g_autofree char *start = g_strndup(text, SHOWN_BYTES), *valid = g_utf8_make_valid(start, -1);
    g_auto(GStrv) lines = g_strsplit(g_strstrip(valid), "\n", -1);
    g_autoptr(GString) seen = g_string_new(*lines ? "Its output begins:" : "Its output is empty.");
    for (guint i = 0; lines[i] && i < SHOWN_LINES; i++) {
        for (char *c = g_strchomp(lines[i]); *c; c++)
            *c = g_ascii_iscntrl(*c) ? ' ' : *c;
        g_string_append_printf(seen, "\n    %s", lines[i]);
    }
    return fail(error,
                "%s has no iteration times%s. %s\n"
                "Print one line such as `12.3 ms` on standard output for each iteration, or "
                "describe the lines with --pattern, whose first group is the time:\n"
                "    --pattern 'took ([0-9.]+)' --unit ms\n"
                "For lines that hold a bare number, --unit alone will do.",
                who, format->pattern ? " that match --pattern" : "", seen->str);
}
