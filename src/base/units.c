#include "base/units.h"

#include <glib.h>
#include <math.h>

typedef struct {
    const char *symbol;
    double size;
    const char *spellings[5];
} Scale;

static const Scale time_scales[] = {
    {"ns", 1e-9, {"nsec", "nanosecond", "nanoseconds"}},
    {"µs", 1e-6, {"us", "μs", "usec", "microsecond", "microseconds"}},
    {"ms", 1e-3, {"msec", "millisecond", "milliseconds"}},
    {"s", 1, {"sec", "secs", "second", "seconds"}},
    {"min", 60, {"minute", "minutes"}},
    {"h", 3600, {"hr", "hour", "hours"}},
};
static const Scale byte_scales[] = {
    {"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}};
static const Scale count_scales[] = {{"", 1}, {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}};

static const Scale *fixed_time_scale;

G_GNUC_PRINTF(1, 2) static Label label_printf(const char *format, ...)
{
    Label label;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

/* Three significant digits, without an exponent. */
static Label format_in(double value, const Scale *scale)
{
    double size = fabs(value / scale->size);
    int decimals = size == 0 || size >= 99.95 ? 0 : 2 - (int)floor(log10(size * 1.0005));
    return label_printf("%.*f%s%s", CLAMP(decimals, 0, 9), value / scale->size,
                        *scale->symbol ? " " : "", scale->symbol);
}

static Label format_scaled(double value, const Scale *scales, size_t count)
{
    if (!isfinite(value))
        return label_printf("%s", isnan(value) ? "unavailable" : "∞");
    size_t chosen = 0;
    while (chosen + 1 < count && fabs(value) * 1.0005 >= scales[chosen + 1].size)
        chosen++;
    if (scales[chosen].size == 1 && chosen == 0 && value == round(value))
        return label_printf("%.0f%s%s", value, *scales->symbol ? " " : "", scales->symbol);
    return format_in(value, &scales[chosen]);
}

Label format_seconds(double seconds)
{
    if (fixed_time_scale && isfinite(seconds))
        return format_in(seconds, fixed_time_scale);
    if (seconds == 0)
        return label_printf("0 s");
    const size_t up_to_seconds = 4;
    return format_scaled(seconds, time_scales,
                         fabs(seconds) < 1000 ? up_to_seconds : G_N_ELEMENTS(time_scales));
}

Label format_duration(double seconds)
{
    if (seconds < 99.5)
        return label_printf("%.*f s",
                            seconds < 0.095  ? 2
                            : seconds < 9.95 ? 1
                                             : 0,
                            fmax(seconds, 0.01));
    if (seconds < 6000)
        return label_printf("%.0f min", seconds / 60);
    return label_printf("%.0f h", seconds / 3600);
}

Label format_bytes(double bytes)
{
    return format_scaled(bytes, byte_scales, G_N_ELEMENTS(byte_scales));
}

Label format_count(double count)
{
    return format_scaled(count, count_scales, G_N_ELEMENTS(count_scales));
}

Label format_percent(double fraction)
{
    if (!isfinite(fraction))
        return format_count(fraction);
    return label_printf("%.*f%%", fabs(fraction) < 0.9995 ? 1 : 0, 100 * fraction);
}

Label format_change(double ratio)
{
    if (!isfinite(ratio))
        return format_count(ratio);
    if (ratio >= 2)
        return label_printf("%s×", format_in(ratio, count_scales).text);
    const char *sign = fabs(ratio - 1) < 0.0005 ? "" : ratio > 1 ? "+" : "-";
    return label_printf("%s%s", sign, format_percent(fabs(ratio - 1)).text);
}

Label format_value(double value, Unit unit)
{
    static Label (*const formats[])(double) = {
        [UNIT_SECONDS] = format_seconds,
        [UNIT_BYTES] = format_bytes,
        [UNIT_COUNT] = format_count,
        [UNIT_RATIO] = format_change,
    };
    return formats[unit](value);
}

static const Scale *find_time_scale(const char *name)
{
    for (const Scale *scale = time_scales; scale < time_scales + G_N_ELEMENTS(time_scales);
         scale++) {
        if (g_ascii_strcasecmp(name, scale->symbol) == 0)
            return scale;
        for (size_t i = 0; i < G_N_ELEMENTS(scale->spellings) && scale->spellings[i]; i++)
            if (g_ascii_strcasecmp(name, scale->spellings[i]) == 0)
                return scale;
    }
    return NULL;
}

double unit_seconds(const char *name)
{
    const Scale *scale = find_time_scale(name);
    return scale ? scale->size : NAN;
}

bool unit_fix_time(const char *name)
{
    fixed_time_scale = find_time_scale(name);
    return fixed_time_scale;
}

bool parse_number(const char *text, double *value)
{
    char *end;
    *value = g_ascii_strtod(text, &end);
    return end != text && !*end && isfinite(*value) && !strpbrk(text, "xX");
}

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}
