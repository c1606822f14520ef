/* The parts of the HTML page. It has no script: all that moves is done by html.css. */
#pragma once

#include "report/plot.h"

/* Every drawing is this many units wide, and is scaled to the page. */
#define SVG_WIDTH 900.0
/* About the width of one character of a drawing's text. */
#define SVG_CHARACTER 7.0
/* The classes c0, c1... in html.css. */
#define HTML_COLOURS 8

/* Text that is safe in an element and in a quoted attribute. */
void html_escape(GString *out, const char *text);
/* The same, with `code` marked up. Not for attributes. */
void html_prose(GString *out, const char *text);

void html_chart(GString *out, const Chart *chart);
void html_distribution(GString *out, const Distribution *distribution);
void html_side_by_side(GString *out, const SideBySide *diff, const Report *report);
void html_flame(GString *out, const Flame *root);

/* Maps a range of values to the coordinates `from` to `to`. */
typedef struct {
    Range range;
    double from, to;
    bool logarithmic;
} Axis;

typedef struct {
    double position;
    Label label;
} Tick;

double axis_position(const Axis *axis, double value);

/* At most about `wanted` Ticks at round values, each with a label of its own. */
GArray *axis_ticks(const Axis *axis, Unit unit, guint wanted);
/* The same as plain numbers, for a chart's x. `whole` keeps to integers. */
GArray *axis_number_ticks(const Axis *axis, bool whole, guint wanted);

void svg_open(GString *out, double height, const char *description);
void svg_line(GString *out, const char *class, double x1, double y1, double x2, double y2);
void svg_text(GString *out, const char *class, double x, double y, const char *text);
/* A rectangle with a tooltip. */
void svg_bar(GString *out, double x, double y, double width, double height, const char *tip);
/* A baseline at `y`, with the ticks under it. */
void svg_bottom_axis(GString *out, const Axis *axis, const GArray *ticks, double y);
