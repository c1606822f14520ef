/* Lines, bands, points and bars over two axes, with markers. */
#include "report/html.h"

#include <math.h>

#define LEFT 76.0
#define RIGHT (SVG_WIDTH - 24)
#define PLOT_HEIGHT 230.0
#define LANE_HEIGHT 16.0
#define MOST_LANES 3
#define MOST_TOOLTIPS 120

typedef struct {
    Axis x, y;
    Unit unit;
} Frame;

static const Point *point_at(const Trace *trace, guint index)
{
    return &g_array_index(trace->points, Point, index);
}

static bool point_drawn(const Point *point)
{
    return isfinite(point->x) && isfinite(point->y);
}

static bool has_style(const Chart *chart, TraceStyle style)
{
    for (guint i = 0; i < chart->traces->len; i++)
        if (((const Trace *)chart->traces->pdata[i])->style == style)
            return true;
    return false;
}

static bool has_whole_x(const Chart *chart)
{
    for (guint i = 0; i < chart->traces->len; i++) {
        const Trace *trace = chart->traces->pdata[i];
        for (guint j = 0; j < trace->points->len; j++)
            if (point_at(trace, j)->x != floor(point_at(trace, j)->x))
                return false;
    }
    return true;
}

static Range widened(Range range, double margin)
{
    return (Range){range.low - margin, range.high + margin};
}

static Frame frame_for(const Chart *chart, double top)
{
    Range x = chart_x_range(chart), y = chart_y_range(chart);
    bool bars = has_style(chart, TRACE_BARS);
    /* A first call that is 100 times slower must not flatten all the others. */
    bool logarithmic = !bars && y.low > 0 && y.high > 20 * y.low;
    if (bars)
        y = (Range){fmin(0, y.low), fmax(0, y.high) * 1.05};
    else if (logarithmic)
        y = (Range){y.low / 1.2, y.high * 1.2};
    else
        y = widened(y, (y.high - y.low) / 16);
    x = widened(x, fmax(bars ? 0.6 : 0, (x.high - x.low) / 100));
    return (Frame){{x, LEFT, RIGHT}, {y, top + PLOT_HEIGHT, top, logarithmic}, chart->y_unit};
}

/* The corners of a path. Of those within one unit of width, only the first, the last and the
 * extremes can be seen, so that the page stays small however long the series. */
typedef struct {
    GString *out;
    char command;
    bool open;
    double x, low, high, last;
} Path;

static void path_flush(Path *path)
{
    if (path->open && path->low < path->high)
        g_string_append_printf(path->out, "V%.1fV%.1fV%.1f", path->low, path->high, path->last);
    path->open = false;
}

static void path_add(Path *path, double x, double y)
{
    if (!path->open || fabs(x - path->x) >= 1) {
        path_flush(path);
        g_string_append_printf(path->out, "%c%.1f %.1f", path->command, x, y);
        *path = (Path){path->out, 'L', true, x, y, y, y};
    }
    path->low = fmin(path->low, y);
    path->high = fmax(path->high, y);
    path->last = y;
}

static void draw_band(GString *out, const Frame *frame, const Trace *trace)
{
    g_autoptr(GString) outline = g_string_new(NULL);
    Path path = {outline, 'M'};
    guint count = trace->points->len;
    for (guint i = 0; i < 2 * count; i++) {
        const Point *point = point_at(trace, i < count ? i : 2 * count - 1 - i);
        if (isfinite(point->x) && point->low < point->high)
            path_add(&path, axis_position(&frame->x, point->x),
                     axis_position(&frame->y, i < count ? point->high : point->low));
    }
    path_flush(&path);
    if (outline->len)
        g_string_append_printf(out, "<path class=\"band\" d=\"%sZ\"/>\n", outline->str);
}

static void draw_line(GString *out, const Frame *frame, const Trace *trace)
{
    draw_band(out, frame, trace);
    g_string_append(out, "<path class=\"line\" d=\"");
    Path path = {out, 'M'};
    for (guint i = 0; i < trace->points->len; i++) {
        const Point *point = point_at(trace, i);
        if (point_drawn(point))
            path_add(&path, axis_position(&frame->x, point->x), axis_position(&frame->y, point->y));
    }
    path_flush(&path);
    g_string_append(out, path.command == 'L' ? "h0\"/>\n" : "\"/>\n");
}

static char *point_tip(const Frame *frame, const Point *point)
{
    return g_strdup_printf("%.10g: %s", point->x, format_value(point->y, frame->unit).text);
}

static void draw_few_points(GString *out, const Frame *frame, const Trace *trace)
{
    for (guint i = 0; i < trace->points->len; i++) {
        const Point *point = point_at(trace, i);
        if (!point_drawn(point))
            continue;
        double x = axis_position(&frame->x, point->x);
        if (point->low < point->high)
            svg_line(out, "whisker", x, axis_position(&frame->y, point->low), x,
                     axis_position(&frame->y, point->high));
        g_autofree char *tip = point_tip(frame, point);
        g_string_append_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.2\"><title>", x,
                               axis_position(&frame->y, point->y));
        html_escape(out, tip);
        g_string_append(out, "</title></circle>\n");
    }
}

/* One path of dots, without those that would hide behind another. */
static void draw_many_points(GString *out, const Frame *frame, const Trace *trace)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    draw_band(out, frame, trace);
    g_string_append(out, "<path class=\"dots\" d=\"");
    for (guint i = 0; i < trace->points->len; i++) {
        const Point *point = point_at(trace, i);
        double x = axis_position(&frame->x, point->x), y = axis_position(&frame->y, point->y);
        if (point_drawn(point) &&
            g_hash_table_add(taken, GINT_TO_POINTER(lround(x / 2) * 1024 + lround(y / 2))))
            g_string_append_printf(out, "M%.1f %.1fh0", x, y);
    }
    g_string_append(out, "\"/>\n");
}

static void draw_bars(GString *out, const Frame *frame, const Trace *trace)
{
    double spacing = 64, base = axis_position(&frame->y, 0);
    for (guint i = 1; i < trace->points->len; i++)
        spacing = fmin(spacing, fabs(axis_position(&frame->x, point_at(trace, i)->x) -
                                     axis_position(&frame->x, point_at(trace, i - 1)->x)));
    double width = fmax(2, spacing * 0.8);
    for (guint i = 0; i < trace->points->len; i++) {
        const Point *point = point_at(trace, i);
        double x = axis_position(&frame->x, point->x), y = axis_position(&frame->y, point->y);
        if (!point_drawn(point) || fabs(base - y) < 0.1)
            continue;
        g_autofree char *tip = point_tip(frame, point);
        svg_bar(out, x - width / 2, fmin(y, base), width, fabs(base - y), tip);
    }
}

static void draw_trace(GString *out, const Frame *frame, const Trace *trace, guint colour)
{
    g_string_append_printf(out, "<g class=\"c%u\">\n", colour % HTML_COLOURS);
    if (trace->style == TRACE_LINE)
        draw_line(out, frame, trace);
    else if (trace->style == TRACE_BARS)
        draw_bars(out, frame, trace);
    else if (trace->points->len <= MOST_TOOLTIPS)
        draw_few_points(out, frame, trace);
    else
        draw_many_points(out, frame, trace);
    g_string_append(out, "</g>\n");
}

static void draw_axes(GString *out, const Frame *frame, const Chart *chart)
{
    g_autoptr(GArray) levels = axis_ticks(&frame->y, frame->unit, 7);
    for (guint i = 0; i < levels->len; i++) {
        const Tick *tick = &g_array_index(levels, Tick, i);
        svg_line(out, "grid", LEFT, tick->position, RIGHT, tick->position);
        svg_text(out, "end", LEFT - 8, tick->position + 4, tick->label.text);
    }
    if (frame->unit == UNIT_RATIO && frame->y.range.low < 1 && frame->y.range.high > 1)
        svg_line(out, "axis", LEFT, axis_position(&frame->y, 1), RIGHT,
                 axis_position(&frame->y, 1));
    g_autoptr(GArray) ticks = axis_number_ticks(&frame->x, has_whole_x(chart), 12);
    svg_bottom_axis(out, &frame->x, ticks, frame->y.from);
    svg_text(out, "middle", (LEFT + RIGHT) / 2, frame->y.from + 38, chart->x_title);
}

static double label_width(const Marker *marker)
{
    g_autofree char *label = text_printable(marker->label);
    return SVG_CHARACTER * g_utf8_strlen(label, -1) + 8;
}

/* Where a label lies: after its marker, or before it at the right edge. */
static Range label_extent(const Axis *axis, const Marker *marker)
{
    double x = axis_position(axis, marker->x), width = label_width(marker);
    return x + width > SVG_WIDTH ? (Range){x - width, x} : (Range){x, x + width};
}

/* Gives each label a row in which it covers no other. Returns how many rows that takes, or 0 if
 * there is no room. */
static guint assign_lanes(const Axis *axis, const GPtrArray *markers, guint *lanes)
{
    guint used = 0;
    for (guint i = markers->len; i-- > 0;) {
        Range mine = label_extent(axis, markers->pdata[i]);
        lanes[i] = 0;
        for (guint j = i + 1; j < markers->len; j++) {
            Range other = label_extent(axis, markers->pdata[j]);
            if (mine.low <= other.high && other.low <= mine.high)
                lanes[i] = MAX(lanes[i], lanes[j] + 1);
        }
        used = MAX(used, lanes[i] + 1);
        if (used > MOST_LANES || mine.low < 0)
            return 0;
    }
    return used;
}

/* Without `lanes`, markers are numbered. */
static void draw_markers(GString *out, const Frame *frame, const GPtrArray *markers,
                         const guint *lanes)
{
    for (guint i = 0; i < markers->len; i++) {
        const Marker *marker = markers->pdata[i];
        double x = axis_position(&frame->x, marker->x);
        double y = frame->y.to - 4 - LANE_HEIGHT * (lanes ? lanes[i] : i % MOST_LANES);
        bool before = lanes && label_extent(&frame->x, marker).low < x;
        g_autofree char *label = lanes ? g_strdup(marker->label) : g_strdup_printf("%u", i + 1);
        svg_line(out, "marker", x, y - 11, x, frame->y.from);
        svg_text(out, before ? "strong end" : "strong", x + (before ? -4 : 4), y, label);
    }
}

static void list_markers(GString *out, const GPtrArray *markers)
{
    g_string_append(out, "<ol class=\"markers\">");
    for (guint i = 0; i < markers->len; i++) {
        g_string_append(out, "<li>");
        html_prose(out, ((const Marker *)markers->pdata[i])->label);
        g_string_append(out, "</li>");
    }
    g_string_append(out, "</ol>\n");
}

/* Traces of one name share a colour. */
static guint colour_of(GPtrArray *names, const Trace *trace)
{
    guint index = names->len;
    if (!g_ptr_array_find_with_equal_func(names, trace->name, g_str_equal, &index))
        g_ptr_array_add(names, trace->name);
    return index;
}

static void write_caption(GString *out, const Chart *chart, const Frame *frame, GPtrArray *names)
{
    g_string_append(out, "<figcaption><b>");
    html_prose(out, chart->title);
    g_string_append(out, frame->y.logarithmic ? "</b><span>log scale</span>" : "</b>");
    for (guint i = 0; i < chart->traces->len; i++)
        colour_of(names, chart->traces->pdata[i]);
    for (guint i = 0; i < names->len && names->len > 1; i++) {
        g_string_append_printf(out, "<span class=\"key c%u\">", i % HTML_COLOURS);
        html_prose(out, names->pdata[i]);
        g_string_append(out, "</span>");
    }
    g_string_append(out, "</figcaption>\n");
}

void html_chart(GString *out, const Chart *chart)
{
    g_autofree guint *lanes = g_new(guint, chart->markers->len);
    Frame frame = frame_for(chart, 0);
    guint lane_count = assign_lanes(&frame.x, chart->markers, lanes);
    bool numbered = chart->markers->len && !lane_count;
    frame = frame_for(chart, 8 + LANE_HEIGHT * (numbered ? MOST_LANES : lane_count));

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_string_append(out, "<figure class=\"chart\">");
    write_caption(out, chart, &frame, names);
    svg_open(out, frame.y.from + 44, chart->title);
    draw_axes(out, &frame, chart);
    for (guint lines = 0; lines < 2; lines++) /* on top of points and bars */
        for (guint i = 0; i < chart->traces->len; i++) {
            const Trace *trace = chart->traces->pdata[i];
            if ((trace->style == TRACE_LINE) == lines)
                draw_trace(out, &frame, trace, colour_of(names, trace));
        }
    draw_markers(out, &frame, chart->markers, numbered ? NULL : lanes);
    g_string_append(out, "</svg>");
    if (numbered)
        list_markers(out, chart->markers);
    g_string_append(out, "</figure>\n");
}
