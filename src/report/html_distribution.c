/* One histogram for each sample, above a shared axis. */
#include "report/html.h"

#include "stats/summary.h"
#include <math.h>

#define MARGIN 32.0
#define ROW_HEIGHT 92.0
#define BAR_HEIGHT 56.0
#define MOST_BINS 80
#define NAME_LIMIT 70

typedef struct {
    Axis axis;
    Unit unit;
    guint bins;
} Layout;

static guint bins_for(const Distribution *distribution)
{
    guint most = 0;
    for (guint i = 0; i < distribution->samples->len; i++)
        most = MAX(most, ((const Sample *)distribution->samples->pdata[i])->values->len);
    return CLAMP((guint)(6 * sqrt(most)), 40, MOST_BINS);
}

static void draw_bins(GString *out, const Layout *layout, const Sample *sample, double base)
{
    guint counts[MOST_BINS] = {0};
    Range range = layout->axis.range;
    guint tallest = sample_histogram(sample, range, counts, layout->bins);
    double width = (layout->axis.to - layout->axis.from) / layout->bins;
    for (guint i = 0; i < layout->bins; i++) {
        if (counts[i] == 0)
            continue;
        double middle = range.low + (range.high - range.low) * (i + 0.5) / layout->bins;
        double height = fmax(2, BAR_HEIGHT * counts[i] / tallest);
        const char *beyond = i == 0 ? " or less" : i + 1 == layout->bins ? " or more" : "";
        g_autofree char *tip =
            g_strdup_printf("%u of %u at about %s%s", counts[i], sample->values->len,
                            format_value(middle, layout->unit).text, beyond);
        svg_bar(out, layout->axis.from + i * width + 0.5, base - height, width - 1, height, tip);
    }
}

static void draw_labels(GString *out, const Layout *layout, const Sample *sample, double y)
{
    g_autofree char *name = text_printable(sample->name);
    g_autoptr(GString) shown = g_string_new(name);
    if (g_utf8_strlen(name, -1) > NAME_LIMIT)
        g_string_append(g_string_truncate(shown, g_utf8_offset_to_pointer(name, NAME_LIMIT) - name),
                        "…");
    svg_text(out, "name", layout->axis.from, y, shown->str);

    Summary summary = summary_of((const double *)sample->values->data, sample->values->len);
    g_autoptr(GString) facts = g_string_new(NULL);
    g_string_printf(facts, "%zu value%s, median %s", summary.count, plural(summary.count),
                    format_value(summary.median, layout->unit).text);
    if (summary.max > layout->axis.range.high)
        g_string_append_printf(facts, ", up to %s", format_value(summary.max, layout->unit).text);
    if (isfinite(sample->marked))
        g_string_append_printf(facts, ", ▲ %s", format_value(sample->marked, layout->unit).text);
    svg_text(out, "end", layout->axis.to, y, facts->str);
}

static void draw_sample(GString *out, const Layout *layout, const Sample *sample, guint row)
{
    double base = ROW_HEIGHT * (row + 1) - 12;
    g_string_append_printf(out, "<g class=\"c%u\">\n", row % HTML_COLOURS);
    draw_labels(out, layout, sample, base - BAR_HEIGHT - 9);
    svg_line(out, "grid", layout->axis.from, base, layout->axis.to, base);
    draw_bins(out, layout, sample, base);
    if (isfinite(sample->marked)) {
        double x = axis_position(&layout->axis, sample->marked);
        svg_line(out, "marker", x, base - BAR_HEIGHT, x, base);
        g_string_append_printf(out, "<path class=\"pointer\" d=\"M%.1f %.1fl5 9h-10Z\"/>\n", x,
                               base);
    }
    g_string_append(out, "</g>\n");
}

void html_distribution(GString *out, const Distribution *distribution)
{
    Layout layout = {{distribution_range(distribution), MARGIN, SVG_WIDTH - MARGIN},
                     distribution->unit,
                     bins_for(distribution)};
    double bottom = ROW_HEIGHT * distribution->samples->len;
    g_string_append(out, "<figure class=\"distribution\">");
    svg_open(out, bottom + 26, "Histograms of the measured values");
    for (guint i = 0; i < distribution->samples->len; i++)
        draw_sample(out, &layout, distribution->samples->pdata[i], i);
    g_autoptr(GArray) ticks = axis_ticks(&layout.axis, layout.unit, 10);
    svg_bottom_axis(out, &layout.axis, ticks, bottom);
    g_string_append(out, "</svg></figure>\n");
}
