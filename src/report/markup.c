/* Markdown, AsciiDoc and Org: one writer, and a table of what differs. */
#include "report/render.h"

typedef struct {
    const char *heading, *note, *strong_open, *strong_close;
    void (*put_text)(GString *out, const char *text);
    void (*put_code)(GString *out, const char *text, bool in_table);
    void (*put_listing)(GString *out, const char *text);
    void (*put_rule)(GString *out, const char *alignment); /* below a table's header */
    const char *table_open, *row_close, *table_close;
} Dialect;

static size_t longest_run(const char *text, char c)
{
    size_t longest = 0;
    for (size_t run = 0; *text; text++) {
        run = *text == c ? run + 1 : 0;
        longest = MAX(longest, run);
    }
    return longest;
}

static bool at_line_start(const GString *out)
{
    return out->len == 0 || out->str[out->len - 1] == '\n';
}

static void markdown_text(GString *out, const char *text)
{
    bool starts_line = at_line_start(out);
    for (const char *c = text; *c; c++) {
        bool opens_list =
            starts_line && c == text + strspn(text, "0123456789 ") && strchr("-+.)", *c);
        if (opens_list || strchr("\\`*_[]<>|~&#$@", *c))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c);
    }
}

static void markdown_code(GString *out, const char *text, bool in_table)
{
    /* Readers disagree on whether this ends a cell, and code has no way to escape the backslash. */
    if (in_table && strstr(text, "\\|")) {
        markdown_text(out, text);
        return;
    }
    g_autoptr(GString) code = g_string_new(text);
    if (in_table)
        g_string_replace(code, "|", "\\|", 0);
    g_autofree char *fence = g_strnfill(longest_run(text, '`') + 1, '`');
    const char *blank = fence[1] ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, blank, code->str, blank, fence);
}

static void markdown_listing(GString *out, const char *text)
{
    g_autofree char *fence = g_strnfill(MAX(3, longest_run(text, '`') + 1), '`');
    g_string_append_printf(out, "%stext\n%s\n%s\n", fence, text, fence);
}

static void markdown_rule(GString *out, const char *alignment)
{
    for (; *alignment; alignment++)
        g_string_append(out, *alignment == 'r' ? "|---:" : "|:---");
    g_string_append(out, "|\n");
}

/* Character references are the one escape that AsciiDoc honours everywhere. */
static void asciidoc_text(GString *out, const char *text)
{
    for (const char *c = text; *c; c++) {
        /* These open titles, lists and comments, or when doubled become dashes and the like. */
        bool structural = strchr(".-/;", *c) && (at_line_start(out) || c[1] == *c);
        if (structural || strchr("\\`*_[]{}<>|~^&#+:='", *c))
            g_string_append_printf(out, "&#%d;", *c);
        else
            g_string_append_c(out, *c);
    }
}

static void asciidoc_code(GString *out, const char *text, G_GNUC_UNUSED bool in_table)
{
    g_string_append(out, "``");
    asciidoc_text(out, text);
    g_string_append(out, "``");
}

static void put_prefixed_lines(GString *out, const char *prefix, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "%s%s\n", prefix, *line);
}

static void asciidoc_listing(GString *out, const char *text)
{
    g_string_append(out, "....\n");
    put_prefixed_lines(out, " ", text);
    g_string_append(out, "....\n");
}

static void asciidoc_rule(GString *out, G_GNUC_UNUSED const char *alignment)
{
    g_string_append_c(out, '\n');
}

/* Org has no escape character; its manual advises a zero-width space. */
static void org_text(GString *out, const char *text)
{
    for (const char *c = text; *c; c++) {
        if (strchr("*/_=~+[{@#<\\", *c))
            g_string_append(out, "\u200b");
        if (*c == '|')
            g_string_append(out, "\\vert{}");
        else
            g_string_append_c(out, *c);
    }
}

static void org_code(GString *out, const char *text, G_GNUC_UNUSED bool in_table)
{
    if (strpbrk(text, "=|"))
        org_text(out, text);
    else
        g_string_append_printf(out, "=%s=", text);
}

static void org_listing(GString *out, const char *text)
{
    put_prefixed_lines(out, ": ", text);
}

static void org_rule(GString *out, G_GNUC_UNUSED const char *alignment)
{
    g_string_append(out, "|-\n");
}

static void put_spans(const Dialect *dialect, const char *text, bool in_table, GString *out)
{
    g_auto(GStrv) spans = text_spans(text);
    for (guint i = 0; spans[i]; i++) {
        g_strdelimit(spans[i], "\n", ' ');
        if (i % 2 && *spans[i])
            dialect->put_code(out, spans[i], in_table);
        else
            dialect->put_text(out, spans[i]);
    }
}

static void put_table(const Dialect *dialect, const Table *table, GString *out)
{
    g_string_append(out, dialect->table_open);
    for (guint row = 0; row < table_rows(table); row++) {
        for (guint column = 0; column < table_columns(table); column++) {
            g_string_append(out, column ? " | " : "| ");
            put_spans(dialect, table_at(table, row, column)->text, true, out);
        }
        g_string_append(out, dialect->row_close);
        if (row == 0)
            dialect->put_rule(out, table->alignment);
    }
    g_string_append(out, dialect->table_close);
}

static void put_paragraph(const Dialect *dialect, const Block *block, GString *out)
{
    bool answer = block->kind == BLOCK_ANSWER;
    g_string_append(out, answer                         ? dialect->strong_open
                         : block->kind == BLOCK_HEADING ? dialect->heading
                         : block->kind == BLOCK_NOTE    ? dialect->note
                                                        : "");
    put_spans(dialect, block->text, false, out);
    g_string_append_printf(out, "%s\n", answer ? dialect->strong_close : "");
}

static char *draw(const Report *report, const Block *block)
{
    if (block->kind == BLOCK_VERBATIM)
        return text_printable(block->text);
    Block drawn = *block;
    SideBySide listing;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(DiffRow));
    if (block->kind == BLOCK_SIDE_BY_SIDE) {
        listing = *block->side_by_side;
        for (guint i = 0; i < listing.rows->len; i++)
            if (row_exported(report, &g_array_index(listing.rows, DiffRow, i)))
                g_array_append_vals(rows, &g_array_index(listing.rows, DiffRow, i), 1);
        listing.rows = rows;
        drawn.side_by_side = &listing;
    }
    GString *drawing = g_string_new(NULL);
    render_terminal_block(&drawn, (TerminalStyle){.width = 120}, drawing);
    return g_string_free(drawing, false);
}

static void put_block(const Dialect *dialect, const Report *report, const Block *block,
                      GString *out)
{
    if (block->kind == BLOCK_TABLE) {
        put_table(dialect, block->table, out);
    } else if (block->kind <= BLOCK_NOTE) {
        put_paragraph(dialect, block, out);
    } else {
        g_autofree char *drawing = draw(report, block);
        dialect->put_listing(out, g_strchomp(drawing));
    }
}

static void render_dialect(const Dialect *dialect, const Report *report, GString *out)
{
    for (guint i = 0, written = 0; i < report->blocks->len; i++) {
        const Block *block = report->blocks->pdata[i];
        if (!block_exported(report, block) || block_page_only(block))
            continue;
        if (written++)
            g_string_append_c(out, '\n');
        put_block(dialect, report, block, out);
    }
}

void render_markdown(const Report *report, GString *out)
{
    static const Dialect markdown = {
        "### ",        "> ", "**",   "**", markdown_text, markdown_code, markdown_listing,
        markdown_rule, "",   " |\n", ""};
    render_dialect(&markdown, report, out);
}

void render_asciidoc(const Report *report, GString *out)
{
    static const Dialect asciidoc = {
        "=== ",           "NOTE: ",      "**",     "**", asciidoc_text, asciidoc_code,
        asciidoc_listing, asciidoc_rule, "|===\n", "\n", "|===\n"};
    render_dialect(&asciidoc, report, out);
}

void render_orgmode(const Report *report, GString *out)
{
    static const Dialect org = {"*** ",      "- ",     "*", "*",    org_text, org_code,
                                org_listing, org_rule, "",  " |\n", ""};
    render_dialect(&org, report, out);
}
