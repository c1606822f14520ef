/* Axes and shapes. */
#include "report/html.h"

#include <math.h>

#define MOST_TICKS 40

double axis_position(const Axis *axis, double value)
{
    Range range = axis->range;
    if (axis->logarithmic) {
        value = log(fmax(value, range.low));
        range = (Range){log(range.low), log(range.high)};
    }
    return axis->from + (axis->to - axis->from) * range_position(range, value);
}

/* The least of 1, 2 or 5 times a power of ten that is at least `least`. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    double digit = least / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static GArray *multiples_within(Range range, double step)
{
    GArray *values = g_array_new(false, false, sizeof(double));
    double first = ceil(range.low / step - 1e-9);
    for (guint i = 0; i < MOST_TICKS && (first + i) * step <= range.high + step * 1e-9; i++) {
        double value = (first + i) * step + 0.0;
        g_array_append_val(values, value);
    }
    return values;
}

static GArray *powers_within(Range range, guint wanted)
{
    static const double digits[] = {1, 3};
    GArray *values = g_array_new(false, false, sizeof(double));
    double decades = log10(range.high) - log10(range.low);
    int stride = MAX(1, (int)ceil(decades / wanted));
    for (int power = floor(log10(range.low)); power <= log10(range.high); power += stride)
        for (guint i = 0; i < (2 * decades <= wanted ? 2 : 1); i++) {
            double value = digits[i] * pow(10, power);
            if (value >= range.low && value <= range.high)
                g_array_append_val(values, value);
        }
    return values;
}

/* "12.0 ms" for a tick at 12.02 ms would mislead, so steps stay within the label's three digits. */
static double step_for(Range range, Unit unit, guint wanted)
{
    double largest = fmax(fabs(range.low), fabs(range.high));
    double scale = unit == UNIT_BYTES && largest >= 1024 ? exp2(10 * floor(log2(largest) / 10)) : 1;
    double finest = unit == UNIT_RATIO ? 0.001 : pow(10, floor(log10(largest / scale)) - 2);
    return scale * round_step(fmax(finest, (range.high - range.low) / scale / wanted));
}

static void add_tick(GArray *ticks, const Axis *axis, double value, Label label)
{
    if (ticks->len &&
        g_str_equal(g_array_index(ticks, Tick, ticks->len - 1).label.text, label.text))
        return;
    Tick tick = {axis_position(axis, value), label};
    g_array_append_val(ticks, tick);
}

static Label tick_label(double value, Unit unit, Range range)
{
    if (value == 0)
        return (Label){"0"};
    Label label = format_value(value, unit);
    /* One axis keeps to one form: not "+80.0%" under "2.00×". */
    if (unit == UNIT_RATIO && range.high >= 2)
        g_snprintf(label.text, sizeof label.text, "%.*f×",
                   value < 10    ? 2
                   : value < 100 ? 1
                                 : 0,
                   value);
    return label;
}

GArray *axis_ticks(const Axis *axis, Unit unit, guint wanted)
{
    Range range = axis->range;
    g_autoptr(GArray) values = axis->logarithmic
                                   ? powers_within(range, wanted)
                                   : multiples_within(range, step_for(range, unit, wanted));
    if (values->len == 0) {
        double middle = range.low / 2 + range.high / 2;
        g_array_append_val(values, middle);
    }
    GArray *ticks = g_array_new(false, false, sizeof(Tick));
    for (guint i = 0; i < values->len; i++) {
        double value = g_array_index(values, double, i);
        add_tick(ticks, axis, value, tick_label(value, unit, range));
    }
    return ticks;
}

GArray *axis_number_ticks(const Axis *axis, bool whole, guint wanted)
{
    double step = round_step((axis->range.high - axis->range.low) / wanted);
    g_autoptr(GArray) values = multiples_within(axis->range, whole ? fmax(1, step) : step);
    GArray *ticks = g_array_new(false, false, sizeof(Tick));
    for (guint i = 0; i < values->len; i++) {
        Label label;
        g_snprintf(label.text, sizeof label.text, "%.10g", g_array_index(values, double, i));
        add_tick(ticks, axis, g_array_index(values, double, i), label);
    }
    return ticks;
}

void svg_open(GString *out, double height, const char *description)
{
    g_string_append_printf(out, "<svg viewBox=\"0 0 %.0f %.0f\" role=\"img\" aria-label=\"",
                           SVG_WIDTH, height);
    html_escape(out, description);
    g_string_append(out, "\">\n");
}

void svg_line(GString *out, const char *class, double x1, double y1, double x2, double y2)
{
    g_string_append_printf(out, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", class, x1, y1,
                           x2, y2);
}

void svg_text(GString *out, const char *class, double x, double y, const char *text)
{
    g_string_append_printf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, x, y);
    html_escape(out, text);
    g_string_append(out, "</text>\n");
}

void svg_bar(GString *out, double x, double y, double width, double height, const char *tip)
{
    g_string_append_printf(out,
                           "<rect class=\"bar\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" "
                           "height=\"%.1f\"><title>",
                           x, y, width, height);
    html_escape(out, tip);
    g_string_append(out, "</title></rect>\n");
}

void svg_bottom_axis(GString *out, const Axis *axis, const GArray *ticks, double y)
{
    svg_line(out, "axis", axis->from, y, axis->to, y);
    for (guint i = 0; i < ticks->len; i++) {
        const Tick *tick = &g_array_index(ticks, Tick, i);
        svg_line(out, "axis", tick->position, y, tick->position, y + 5);
        svg_text(out, "middle", tick->position, y + 19, tick->label.text);
    }
}
