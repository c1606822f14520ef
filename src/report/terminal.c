#include "report/screen.h"

enum { NARROWEST_TERMINAL = 24 };

/* Never wrapped, so that commands can be copied. */
static void put_verbatim(Screen *screen, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(printable), "\n", -1);
    for (char **line = lines; *line; line++) {
        g_string_append_printf(screen->out, "    %s", *line);
        screen_end_line(screen);
    }
}

void render_terminal_block(const Block *block, TerminalStyle style, GString *out)
{
    Screen screen = {out, {MAX(style.width, NARROWEST_TERMINAL), style.colour}};
    const char *colour = tone_colour(block->tone);
    g_autofree char *bold = g_strconcat("1", *colour ? ";" : "", colour, NULL);
    switch (block->kind) {
    case BLOCK_ANSWER:
    case BLOCK_HEADING:
        screen_paragraph(&screen, bold, "", block->text);
        break;
    case BLOCK_TEXT:
    case BLOCK_NOTE:
        screen_paragraph(&screen, colour, block->kind == BLOCK_NOTE ? "Note: " : "", block->text);
        break;
    case BLOCK_VERBATIM:
        put_verbatim(&screen, block->text);
        break;
    case BLOCK_TABLE:
        screen_table(&screen, block->table);
        break;
    case BLOCK_CHART:
        screen_chart(&screen, block->chart);
        break;
    case BLOCK_DISTRIBUTION:
        screen_distribution(&screen, block->distribution);
        break;
    case BLOCK_SIDE_BY_SIDE:
        screen_side_by_side(&screen, block->side_by_side);
        break;
    case BLOCK_FLAME:
        break;
    }
}

/* Sentences that belong together, and runs of notes, have no blank line between them. */
static bool continues(const Block *previous, const Block *block)
{
    if (block->kind == BLOCK_TEXT)
        return previous->kind == BLOCK_ANSWER || previous->kind == BLOCK_HEADING ||
               (previous->kind == BLOCK_TEXT && block->tone == TONE_QUIET);
    return previous->kind == block->kind &&
           (block->kind == BLOCK_NOTE || block->kind == BLOCK_ANSWER);
}

void render_terminal(const Report *report, guint first, TerminalStyle style, GString *out)
{
    const Block *previous = NULL;
    for (guint i = 0; i < report->blocks->len; i++) {
        const Block *block = report->blocks->pdata[i];
        if (block_page_only(block))
            continue;
        if (i >= first && previous && (i == first || !continues(previous, block)))
            g_string_append_c(out, '\n');
        if (i >= first)
            render_terminal_block(block, style, out);
        previous = block;
    }
}
