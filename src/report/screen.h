/* Text in terminal cells: widths, colour, clipping and wrapping. */
#pragma once

#include "report/render.h"

typedef struct {
    GString *out;
    TerminalStyle style;
} Screen;

/* The widest that a drawing gets. */
guint screen_drawing_width(const Screen *screen);

/* Select Graphic Rendition parameters; "" is plain. */
const char *tone_colour(Tone tone);
const char *series_colour(guint index);

/* Text that is safe to print on one line. */
char *screen_line(const char *text);
guint text_width(const char *text);
/* Leaves out the middle, since similar names tend to differ at their ends. */
char *text_abridged(const char *text, guint width);

void screen_put(Screen *screen, const char *colour, const char *text);
void screen_repeat(Screen *screen, const char *colour, const char *glyph, guint count);
/* Exactly `width` cells: padded, or cut with an ellipsis. */
void screen_field(Screen *screen, const char *colour, const char *text, guint width, bool right);
/* Drops trailing blanks first. */
void screen_end_line(Screen *screen);

/* Wraps at blanks, with `lead` before the first line and as many blanks before the others. */
void screen_paragraph(Screen *screen, const char *colour, const char *lead, const char *text);

void screen_table(Screen *screen, const Table *table);
void screen_side_by_side(Screen *screen, const SideBySide *diff);
void screen_distribution(Screen *screen, const Distribution *distribution);
void screen_chart(Screen *screen, const Chart *chart);
