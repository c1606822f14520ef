/* Tables and side-by-side listings, fitted to the terminal's width. */
#include "report/screen.h"

enum { INDENT = 2, GAP = 2, NARROWEST_TEXT = 12, HEAT_WIDTH = 6, WIDEST_LISTING = 76 };

/* A cell is code or not as a whole, so its backticks would only be clutter. */
static char *cell_text(const Table *table, guint row, guint column)
{
    return g_strdelimit(text_unmarked(table_at(table, row, column)->text), "\n", ' ');
}

static guint *natural_widths(const Table *table)
{
    guint *widths = g_new0(guint, table_columns(table));
    for (guint row = 0; row < table_rows(table); row++) {
        for (guint column = 0; column < table_columns(table); column++) {
            g_autofree char *text = cell_text(table, row, column);
            guint width = text_width(text);
            widths[column] = MAX(widths[column], width);
        }
    }
    return widths;
}

/* Takes from the widest text column, and never from numbers. */
static bool shrink_to_fit(const Table *table, guint *widths, guint available)
{
    guint columns = table_columns(table), total = INDENT + GAP * (columns - 1);
    for (guint column = 0; column < columns; column++)
        total += widths[column];
    for (; total > available; total--) {
        guint *widest = NULL;
        for (guint column = 0; column < columns; column++)
            if (table->alignment[column] == 'l' &&
                widths[column] > (widest ? *widest : NARROWEST_TEXT))
                widest = &widths[column];
        if (!widest)
            return false;
        --*widest;
    }
    return true;
}

static void put_row(Screen *screen, const Table *table, guint row, const guint *widths)
{
    for (guint column = 0; column < table_columns(table); column++) {
        g_autofree char *whole = cell_text(table, row, column);
        g_autofree char *text = text_abridged(whole, widths[column]);
        Tone tone = row ? table_at(table, row, column)->tone : TONE_QUIET;
        screen_repeat(screen, "", " ", column ? GAP : INDENT);
        screen_field(screen, tone_colour(tone), text, widths[column],
                     table->alignment[column] == 'r');
    }
    screen_end_line(screen);
}

/* For a terminal too narrow for columns: "first cell: header value, header value". */
static void put_row_as_text(Screen *screen, const Table *table, guint row)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint column = 0, shown = 0; column < table_columns(table); column++) {
        g_autofree char *header = cell_text(table, 0, column);
        g_autofree char *text = cell_text(table, row, column);
        if (*text)
            g_string_append_printf(line, "%s%s%s%s",
                                   shown == 0   ? ""
                                   : shown == 1 ? ": "
                                                : ", ",
                                   header, *header ? " " : "", text);
        shown += *text != '\0';
    }
    screen_paragraph(screen, "", "- ", line->str);
}

void screen_table(Screen *screen, const Table *table)
{
    g_autofree guint *widths = natural_widths(table);
    bool fits = shrink_to_fit(table, widths, screen->style.width);
    for (guint row = !fits; row < table_rows(table); row++) {
        if (fits)
            put_row(screen, table, row, widths);
        else
            put_row_as_text(screen, table, row);
    }
}

typedef struct {
    guint text_width, heat_width;
} Listing;

static Listing measure_listing(const SideBySide *diff, guint available)
{
    Listing listing = {0};
    for (int side = 0; side < 2; side++) {
        listing.text_width = MAX(listing.text_width, strlen(diff->titles[side]));
        for (guint i = 0; i < diff->rows->len; i++) {
            const DiffRow *row = &g_array_index(diff->rows, DiffRow, i);
            listing.text_width =
                MAX(listing.text_width, row->text[side] ? strlen(row->text[side]) : 0);
            if (row->heat[side] > 0)
                listing.heat_width = HEAT_WIDTH;
        }
    }
    guint half = (available - strlen(" | ")) / 2;
    listing.heat_width = half > 3 * HEAT_WIDTH ? listing.heat_width : 0;
    listing.text_width = MIN(MIN(listing.text_width, WIDEST_LISTING), half - listing.heat_width);
    return listing;
}

static void put_half(Screen *screen, Listing listing, const char *colour, const char *text,
                     double heat)
{
    g_autofree char *share = heat >= 0.005 ? g_strdup_printf("%.0f%% ", 100 * heat) : g_strdup("");
    g_autofree char *line = screen_line(text ? text : "");
    screen_field(screen, tone_colour(TONE_WARNING), share, listing.heat_width, true);
    screen_field(screen, colour, line, listing.text_width, false);
}

static void put_diff_row(Screen *screen, Listing listing, const DiffRow *row)
{
    bool changed = row->kind == ROW_CHANGED;
    const char *colour = row->kind == ROW_SOURCE ? "36" : row->kind == ROW_GAP ? "2" : "";
    const char *mark = !changed ? "   " : !row->text[0] ? " > " : !row->text[1] ? " < " : " | ";
    const char *otherwise = row->kind == ROW_GAP && !row->text[0] && !row->text[1] ? "..." : NULL;
    put_half(screen, listing, changed ? "31" : colour, row->text[0] ? row->text[0] : otherwise,
             row->heat[0]);
    screen_put(screen, "1", changed ? mark : "");
    screen_put(screen, "", changed ? "" : mark);
    put_half(screen, listing, changed ? "32" : colour, row->text[1] ? row->text[1] : otherwise,
             row->heat[1]);
    screen_end_line(screen);
}

void screen_side_by_side(Screen *screen, const SideBySide *diff)
{
    Listing listing = measure_listing(diff, screen->style.width);
    put_half(screen, listing, "1", diff->titles[0], 0);
    screen_put(screen, "", "   ");
    put_half(screen, listing, "1", diff->titles[1], 0);
    screen_end_line(screen);
    for (guint i = 0; i < diff->rows->len; i++)
        put_diff_row(screen, listing, &g_array_index(diff->rows, DiffRow, i));
}
