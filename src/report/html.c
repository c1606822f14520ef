/* A Report as one page that needs no other file. */
#include "report/html.h"

#include "base/embedded.h"
#include "report/render.h"

EMBEDDED_DECLARE(html_css);

static const char *const tone_classes[] = {[TONE_PLAIN] = "plain",
                                           [TONE_GOOD] = "good",
                                           [TONE_BAD] = "bad",
                                           [TONE_WARNING] = "warning",
                                           [TONE_QUIET] = "quiet"};

void html_escape(GString *out, const char *text)
{
    g_autofree char *printable = text_printable(text ? text : "");
    g_autofree char *escaped = g_markup_escape_text(printable, -1);
    g_string_append(out, escaped);
}

void html_prose(GString *out, const char *text)
{
    g_auto(GStrv) spans = text_spans(text ? text : "");
    for (guint i = 0; spans[i]; i++) {
        g_string_append(out, i % 2 ? "<code>" : "");
        html_escape(out, spans[i]);
        g_string_append(out, i % 2 ? "</code>" : "");
    }
}

static void write_element(GString *out, const char *tag, const char *class, Tone tone,
                          const char *text)
{
    g_string_append_printf(out, "<%s class=\"%s %s\">", tag, class, tone_classes[tone]);
    html_prose(out, text);
    g_string_append_printf(out, "</%s>\n", tag);
}

static void write_table(GString *out, const Table *table)
{
    g_string_append(out, "<div class=\"scroll\"><table><thead>");
    for (guint row = 0; row < table_rows(table); row++) {
        g_string_append(out, "<tr>");
        for (guint column = 0; column < table_columns(table); column++) {
            const Cell *cell = table_at(table, row, column);
            write_element(out, row ? "td" : "th", table->alignment[column] == 'r' ? "r" : "l",
                          cell->tone, cell->text);
        }
        g_string_append(out, row ? "</tr>" : "</tr></thead><tbody>");
    }
    g_string_append(out, "</tbody></table></div>\n");
}

static void write_block(GString *out, const Report *report, guint index)
{
    const Block *block = report->blocks->pdata[index];
    switch (block->kind) {
    case BLOCK_ANSWER:
        write_element(out, "p", "answer", block->tone, block->text);
        break;
    case BLOCK_HEADING:
        g_string_append_printf(out, "<h2 id=\"part-%u\">", index);
        html_prose(out, block->text);
        g_string_append(out, "</h2>\n");
        break;
    case BLOCK_TEXT:
        write_element(out, "p", "text", block->tone, block->text);
        break;
    case BLOCK_NOTE:
        write_element(out, "p", "note", block->tone, block->text);
        break;
    case BLOCK_VERBATIM:
        g_string_append(out, "<pre>\n");
        html_escape(out, block->text);
        g_string_append(out, "</pre>\n");
        break;
    case BLOCK_TABLE:
        write_table(out, block->table);
        break;
    case BLOCK_CHART:
        html_chart(out, block->chart);
        break;
    case BLOCK_DISTRIBUTION:
        html_distribution(out, block->distribution);
        break;
    case BLOCK_SIDE_BY_SIDE:
        html_side_by_side(out, block->side_by_side, report);
        break;
    case BLOCK_FLAME:
        html_flame(out, block->flame);
        break;
    }
}

/* So that a reader knows that something is missing, and how to get it. */
static void write_withheld(GString *out, unsigned missing)
{
    const char *separator = " ";
    g_string_append(out, "<p class=\"withheld\">Code or output is left out here. To show it, add "
                         "<code>--include");
    for (guint bit = 0; include_names[bit]; bit++)
        if (missing & 1U << bit) {
            g_string_append_printf(out, "%s%s", separator, include_names[bit]);
            separator = ",";
        }
    g_string_append(out, "</code>.</p>\n");
}

static void write_title(GString *out, const Report *report)
{
    g_string_append(out, "<title>whyslower");
    for (guint i = 0; i < report->blocks->len; i++) {
        const Block *block = report->blocks->pdata[i];
        if (block->kind == BLOCK_ANSWER && block_exported(report, block)) {
            g_autofree char *plain = text_unmarked(block->text);
            html_escape(g_string_append(out, ": "), plain);
            break;
        }
    }
    g_string_append(out, "</title>\n");
}

/* Links to the headings, beside the page where the window is wide enough. */
static void write_contents(GString *out, const Report *report)
{
    g_autoptr(GString) links = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < report->blocks->len; i++) {
        const Block *block = report->blocks->pdata[i];
        if (block->kind != BLOCK_HEADING || !block_exported(report, block))
            continue;
        g_string_append_printf(links, "<a href=\"#part-%u\">", i);
        html_prose(links, block->text);
        g_string_append(links, "</a>\n");
        count++;
    }
    if (count >= 3)
        g_string_append_printf(out, "<nav>\n%s</nav>\n", links->str);
}

static void write_fact(GString *out, const char *name, json_object *value)
{
    if (!value || json_object_is_type(value, json_type_object) ||
        json_object_is_type(value, json_type_array))
        return;
    g_autofree char *words = g_strdelimit(g_strdup(name), "_", ' ');
    html_escape(g_string_append(out, "<span>"), words);
    html_escape(g_string_append(out, " <b>"), json_object_get_string(value));
    g_string_append(out, "</b></span>\n");
}

static void write_footer(GString *out, json_object *document)
{
    json_object *machine = json_get(document, "machine");
    g_string_append(out, "<footer><span>whyslower <b>" WHYSLOWER_VERSION "</b></span>\n");
    write_fact(out, "seed", json_get(document, "seed"));
    if (json_object_is_type(machine, json_type_object)) {
        json_object_iter fact;
        json_object_object_foreachC(machine, fact) write_fact(out, fact.key, fact.val);
    }
    g_string_append(out, "</footer>\n");
}

void render_html(const Report *report, GString *out)
{
    g_string_append(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                         "<meta name=\"viewport\" content=\"width=device-width\">\n"
                         "<meta http-equiv=\"Content-Security-Policy\" "
                         "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    write_title(out, report);
    g_string_append_printf(out, "<style>\n%s</style></head><body><main>\n", embedded_html_css);
    unsigned just_missed = 0;
    for (guint i = 0; i < report->blocks->len; i++) {
        const Block *block = report->blocks->pdata[i];
        unsigned missing = block->needs & ~report->include;
        if (block_exported(report, block))
            write_block(out, report, i);
        else if (missing != just_missed)
            write_withheld(out, missing);
        just_missed = missing;
    }
    write_footer(out, report->document);
    g_string_append(out, "</main>\n");
    write_contents(out, report);
    g_string_append(out, "</body></html>\n");
}
