#include "report/prose.h"

/* Unicode keeps such noncharacters for a program's own use. */
#define LITERAL_BACKTICK "\ufdd0"
enum { LITERAL_BACKTICK_CODE = 0xfdd0 };

/* No UTF-8 has this byte. */
static const char format_backtick = '\xfe';

char *prose_vprintf(bool plain_arguments, const char *format, va_list arguments)
{
    g_autofree char *marked = g_strdelimit(g_strdup(format), "`", format_backtick);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    g_autofree char *text = g_strdup_vprintf(marked, arguments);
#pragma GCC diagnostic pop
    GString *prose = g_string_sized_new(strlen(text));
    bool in_code = false;
    for (const char *c = text; *c; c++) {
        in_code ^= *c == format_backtick;
        if (*c == '`' && (in_code || plain_arguments))
            g_string_append(prose, LITERAL_BACKTICK);
        else
            g_string_append_c(prose, *c == format_backtick ? '`' : *c);
    }
    return g_string_free(prose, false);
}

char *prose_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *prose = prose_vprintf(false, format, arguments);
    va_end(arguments);
    return prose;
}

static gunichar shown_as(gunichar character)
{
    bool reorders = (character >= 0x202a && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    if (character == '\t')
        return ' ';
    if (character == LITERAL_BACKTICK_CODE)
        return '`';
    return reorders || (character != '\n' && g_unichar_iscntrl(character)) ? 0xfffd : character;
}

static char *printable_part(const char *text, size_t length)
{
    size_t ascii = 0;
    while (ascii < length && g_ascii_isprint(text[ascii]))
        ascii++;
    if (ascii == length)
        return g_strndup(text, length);
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    GString *printable = g_string_sized_new(length);
    for (const char *c = valid; *c; c = g_utf8_next_char(c))
        g_string_append_unichar(printable, shown_as(g_utf8_get_char(c)));
    return g_string_free(printable, false);
}

char *text_printable(const char *text)
{
    return printable_part(text, strlen(text));
}

/* A backtick inside a word is part of a name, as in .NET's List`1. */
static const char *next_mark(const char *prose, const char *from)
{
    const char *mark = strchr(from, '`');
    while (mark && mark > prose && g_ascii_isalpha(mark[-1]) && g_ascii_isdigit(mark[1]))
        mark = strchr(mark + 1, '`');
    return mark;
}

GStrv text_spans(const char *prose)
{
    GPtrArray *spans = g_ptr_array_new();
    const char *rest = prose;
    for (const char *open, *close;
         (open = next_mark(prose, rest)) && (close = next_mark(prose, open + 1));) {
        g_ptr_array_add(spans, printable_part(rest, (size_t)(open - rest)));
        g_ptr_array_add(spans, printable_part(open + 1, (size_t)(close - open - 1)));
        rest = close + 1;
    }
    g_ptr_array_add(spans, text_printable(rest));
    g_ptr_array_add(spans, NULL);
    return (GStrv)g_ptr_array_free(spans, false);
}

char *text_unmarked(const char *prose)
{
    if (!strchr(prose, '`'))
        return text_printable(prose);
    g_auto(GStrv) spans = text_spans(prose);
    return g_strjoinv("", spans);
}
