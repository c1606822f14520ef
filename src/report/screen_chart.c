/* Histograms and curves, drawn in characters. */
#include "report/plot.h"
#include "report/screen.h"
#include <math.h>

enum { INDENT = 2, WIDEST_NAME = 20, MAX_BINS = 56, CHART_ROWS = 11, MAX_COLUMNS = 80 };

static const char *const eighths[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

static void put_axis_labels(Screen *screen, guint indent, guint width, const char *low,
                            const char *middle, const char *high)
{
    guint ends = text_width(low) + text_width(high);
    guint room = width > ends ? width - ends : 1;
    guint before = room > text_width(middle) + 2 ? (room - text_width(middle)) / 2 : room;
    screen_repeat(screen, "", " ", indent);
    screen_put(screen, "2", low);
    screen_repeat(screen, "", " ", before);
    screen_field(screen, "2", middle, room - before, false);
    screen_field(screen, "2", high,
                 MIN(text_width(high), width - MIN(width, text_width(low) + room)), true);
    screen_end_line(screen);
}

static void put_histogram(Screen *screen, const Sample *sample, const char *colour, Range range,
                          guint bins)
{
    guint counts[MAX_BINS];
    guint largest = MAX(1, sample_histogram(sample, range, counts, bins));
    guint marked =
        isnan(sample->marked) ? bins : MIN(bins - 1, range_position(range, sample->marked) * bins);
    g_autoptr(GString) bars = g_string_new(NULL);
    for (guint bin = 0; bin < bins; bin++)
        g_string_append(bars,
                        bin == marked ? "◆" : eighths[(8 * counts[bin] + largest - 1) / largest]);
    screen_put(screen, colour, bars->str);
    screen_end_line(screen);
}

void screen_distribution(Screen *screen, const Distribution *distribution)
{
    guint name_width = 0, width = screen_drawing_width(screen);
    for (guint i = 0; i < distribution->samples->len; i++)
        name_width = MAX(name_width, strlen(((Sample *)distribution->samples->pdata[i])->name));
    name_width = MIN(name_width, MIN(WIDEST_NAME, width / 4));
    guint indent = INDENT + name_width + 2, bins = MIN(MAX_BINS, width - indent);
    Range range = distribution_range(distribution);
    for (guint i = 0; i < distribution->samples->len; i++) {
        const Sample *sample = distribution->samples->pdata[i];
        g_autofree char *name = screen_line(sample->name);
        screen_repeat(screen, "", " ", INDENT);
        screen_field(screen, "", name, name_width, false);
        screen_put(screen, "", "  ");
        put_histogram(screen, sample, series_colour(i), range, bins);
    }
    put_axis_labels(screen, indent, bins, format_value(range.low, distribution->unit).text, "",
                    format_value(range.high, distribution->unit).text);
}

typedef struct {
    const char *glyph, *colour;
} Spot;

typedef struct {
    Range x, y;
    guint columns;
    Spot spots[CHART_ROWS][MAX_COLUMNS];
} Canvas;

/* Shapes differ as well as colours, for terminals without colour. */
static const char *trace_glyph(const Trace *trace, guint index)
{
    static const char *const glyphs[] = {"•", "×", "∘", "+", "*"};
    return trace->style == TRACE_BARS ? "█" : glyphs[index % G_N_ELEMENTS(glyphs)];
}

static int column_of(const Canvas *canvas, double x)
{
    return lround(range_position(canvas->x, x) * (canvas->columns - 1));
}

static int row_of(const Canvas *canvas, double y)
{
    return lround((1 - range_position(canvas->y, y)) * (CHART_ROWS - 1));
}

static void draw_bar(Canvas *canvas, Point point, const char *colour)
{
    int height = lround(range_position(canvas->y, point.y) * CHART_ROWS * 8);
    for (int row = CHART_ROWS - 1; height > 0; row--, height -= 8) {
        Spot *spot = &canvas->spots[row][column_of(canvas, point.x)];
        if (!spot->glyph || height >= 8 || strcmp(spot->glyph, eighths[height]) < 0)
            *spot = (Spot){eighths[MIN(height, 8)], colour};
    }
}

static void draw_segment(Canvas *canvas, Point from, Point to, Spot spot)
{
    int first = column_of(canvas, from.x), last = column_of(canvas, to.x);
    for (int column = first + 1; column < last; column++) {
        double y = from.y + (to.y - from.y) * (column - first) / (last - first);
        canvas->spots[row_of(canvas, y)][column] = spot;
    }
}

static void draw_trace(Canvas *canvas, const Trace *trace, guint index)
{
    Spot spot = {trace_glyph(trace, index), series_colour(index)};
    const Point *previous = NULL;
    for (guint i = 0; i < trace->points->len; i++) {
        const Point *point = &g_array_index(trace->points, Point, i);
        if (!isfinite(point->x) || !isfinite(point->y))
            continue;
        if (trace->style == TRACE_BARS)
            draw_bar(canvas, *point, spot.colour);
        else
            canvas->spots[row_of(canvas, point->y)][column_of(canvas, point->x)] = spot;
        if (trace->style == TRACE_LINE && previous)
            draw_segment(canvas, *previous, *point, spot);
        previous = point;
    }
}

static void draw_marker(Canvas *canvas, const Marker *marker)
{
    for (int row = 0; row < CHART_ROWS; row++) {
        Spot *spot = &canvas->spots[row][column_of(canvas, marker->x)];
        if (!spot->glyph)
            *spot = (Spot){"┊", "2"};
    }
}

static void put_canvas(Screen *screen, const Canvas *canvas, Unit unit, guint label_width)
{
    for (int row = 0; row < CHART_ROWS; row++) {
        bool labelled = row % (CHART_ROWS / 2) == 0;
        double y = canvas->y.high - (canvas->y.high - canvas->y.low) * row / (CHART_ROWS - 1);
        screen_field(screen, "2", labelled ? format_value(y, unit).text : "", label_width, true);
        screen_put(screen, "2", labelled ? " ┤" : " │");
        for (guint column = 0; column < canvas->columns; column++) {
            Spot spot = canvas->spots[row][column];
            screen_put(screen, spot.glyph ? spot.colour : "", spot.glyph ? spot.glyph : " ");
        }
        screen_end_line(screen);
    }
}

static void put_legend(Screen *screen, const Chart *chart)
{
    for (guint i = 0; i < chart->traces->len; i++) {
        const Trace *trace = chart->traces->pdata[i];
        g_autofree char *entry = g_strdup_printf("%s %s", trace_glyph(trace, i), trace->name);
        if (*trace->name && chart->traces->len > 1)
            screen_paragraph(screen, series_colour(i), "  ", entry);
    }
    for (guint i = 0; i < chart->markers->len; i++) {
        const Marker *marker = chart->markers->pdata[i];
        g_autofree char *entry = g_strdup_printf("┊ %g: %s", marker->x, marker->label);
        screen_paragraph(screen, "2", "  ", entry);
    }
}

void screen_chart(Screen *screen, const Chart *chart)
{
    const guint label_width = 9, indent = label_width + 2;
    Canvas canvas = {chart_x_range(chart), chart_y_range(chart),
                     screen_drawing_width(screen) - indent};
    for (guint i = 0; i < chart->traces->len; i++)
        draw_trace(&canvas, chart->traces->pdata[i], i);
    for (guint i = 0; i < chart->markers->len; i++)
        draw_marker(&canvas, chart->markers->pdata[i]);
    if (*chart->title)
        screen_paragraph(screen, "", "  ", chart->title);
    put_canvas(screen, &canvas, chart->y_unit, label_width);
    g_autofree char *x_title = screen_line(chart->x_title);
    put_axis_labels(screen, indent, canvas.columns, format_count(canvas.x.low).text, x_title,
                    format_count(canvas.x.high).text);
    put_legend(screen, chart);
}
