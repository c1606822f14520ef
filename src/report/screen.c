#include "report/screen.h"

guint screen_drawing_width(const Screen *screen)
{
    return MIN(screen->style.width, 80);
}

const char *tone_colour(Tone tone)
{
    static const char *const colours[] = {[TONE_PLAIN] = "",
                                          [TONE_GOOD] = "32",
                                          [TONE_BAD] = "31",
                                          [TONE_WARNING] = "33",
                                          [TONE_QUIET] = "2"};
    return colours[tone];
}

const char *series_colour(guint index)
{
    static const char *const colours[] = {"36", "35", "33", "34", "32"};
    return colours[index % G_N_ELEMENTS(colours)];
}

char *screen_line(const char *text)
{
    return g_strdelimit(text_printable(text), "\n", ' ');
}

static guint character_width(const char *c)
{
    if ((guchar)*c < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(c);
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

guint text_width(const char *text)
{
    guint width = 0;
    for (const char *c = text; *c; c = g_utf8_next_char(c))
        width += character_width(c);
    return width;
}

/* The length in bytes of the longest start of `text` that fits. */
static size_t fitting_length(const char *text, guint width)
{
    const char *end = text;
    for (guint used = 0; *end && (used += character_width(end)) <= width;)
        end = g_utf8_next_char(end);
    return end - text;
}

void screen_put(Screen *screen, const char *colour, const char *text)
{
    if (screen->style.colour && *colour && *text)
        g_string_append_printf(screen->out, "\033[%sm%s\033[0m", colour, text);
    else
        g_string_append(screen->out, text);
}

void screen_repeat(Screen *screen, const char *colour, const char *glyph, guint count)
{
    g_autoptr(GString) run = g_string_new(NULL);
    while (count--)
        g_string_append(run, glyph);
    screen_put(screen, colour, run->str);
}

void screen_field(Screen *screen, const char *colour, const char *text, guint width, bool right)
{
    g_autoptr(GString) shown = g_string_new(text);
    if (text_width(text) > width)
        g_string_append(g_string_truncate(shown, fitting_length(text, MAX(width, 1) - 1)),
                        width ? "…" : "");
    guint padding = width - text_width(shown->str);
    screen_repeat(screen, "", " ", right ? padding : 0);
    screen_put(screen, colour, shown->str);
    screen_repeat(screen, "", " ", right ? 0 : padding);
}

void screen_end_line(Screen *screen)
{
    GString *out = screen->out;
    while (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

char *text_abridged(const char *text, guint width)
{
    guint full = text_width(text);
    if (full <= width || width < 3)
        return g_strdup(text);
    guint tail = width / 2;
    const char *rest = text + fitting_length(text, full - tail);
    return g_strdup_printf("%.*s…%s", (int)fitting_length(text, width - tail - 1), text,
                           text_width(rest) > tail ? g_utf8_next_char(rest) : rest);
}

static size_t line_length(const char *text, guint width)
{
    size_t length = MIN(fitting_length(text, width), strcspn(text, "\n")), cut = length;
    if (!text[length] || text[length] == '\n')
        return length;
    while (cut > 0 && text[cut] != ' ')
        cut--;
    return cut ? cut : length;
}

void screen_paragraph(Screen *screen, const char *colour, const char *lead, const char *text)
{
    g_autofree char *printable = text_printable(text);
    guint indent = text_width(lead), width = MAX(screen->style.width, indent + 2) - indent;
    screen_put(screen, tone_colour(TONE_WARNING), lead);
    for (const char *rest = printable;; screen_repeat(screen, "", " ", indent)) {
        size_t length = line_length(rest, width);
        g_autofree char *line = g_strndup(rest, length);
        screen_put(screen, colour, line);
        screen_end_line(screen);
        rest += length + (rest[length] == ' ' || rest[length] == '\n');
        if (!*rest)
            return;
    }
}
