/* CSV holds one table: the command's main list from the document, or else its first Table. */
#include "report/render.h"
#include <csv.h>

/* A spreadsheet would run text that starts like a formula; a leading apostrophe keeps it text. */
static void put_text(GString *out, const char *text)
{
    double number;
    char first = text[strspn(text, " ")];
    bool formula = first && strchr("=+-@\t\r\n", first) && !parse_number(text, &number);
    g_autofree char *field = g_strconcat(formula ? "'" : "", text, NULL);
    if (!strpbrk(field, ",;\"\t\r\n")) {
        g_string_append(out, field);
        return;
    }
    size_t start = out->len, size = csv_write(NULL, 0, field, strlen(field));
    csv_write(g_string_set_size(out, start + size)->str + start, size, field, strlen(field));
}

static void put_value(GString *out, json_object *value)
{
    if (json_object_is_type(value, json_type_string))
        put_text(out, json_object_get_string(value));
    else if (json_object_is_type(value, json_type_double))
        g_string_append_printf(out, "%.15g", json_object_get_double(value));
    else if (value)
        g_string_append(out, json_object_get_string(value));
}

/* The entry's single values, with `parameters` spelled as hyperfine's CSV spells them. */
static json_object *flatten(json_object *entry)
{
    json_object *row = json_object_new_object();
    json_object_object_foreach(entry, key, value)
    {
        if (!json_object_is_type(value, json_type_array) &&
            !json_object_is_type(value, json_type_object))
            json_object_object_add(row, key, json_object_get(value));
    }
    if (!json_object_is_type(json_get(entry, "parameters"), json_type_object))
        return row;
    json_object_object_foreach(json_get(entry, "parameters"), name, setting)
    {
        g_autofree char *column = g_strconcat("parameter_", name, NULL);
        json_object_object_add(row, column, json_object_get(setting));
    }
    return row;
}

static void put_record(GString *out, json_object *header, json_object *row)
{
    const char *separator = "";
    json_object_object_foreach(header, column, title)
    {
        g_string_append(out, separator);
        put_value(out, row ? json_get(row, column) : title);
        separator = ",";
    }
    g_string_append_c(out, '\n');
}

static void put_entries(GString *out, json_object *entries)
{
    g_autoptr(json_object) header = json_object_new_object();
    g_autoptr(json_object) rows = json_object_new_array();
    for (size_t i = 0; i < json_length(entries); i++) {
        if (!json_object_is_type(json_at(entries, i), json_type_object))
            continue;
        json_object *row = flatten(json_at(entries, i));
        json_object_array_add(rows, row);
        for (struct lh_entry *member = lh_table_head(json_object_get_object(row)); member;
             member = lh_entry_next(member))
            json_set_text(header, lh_entry_k(member), lh_entry_k(member));
    }
    put_record(out, header, NULL);
    for (size_t i = 0; i < json_length(rows); i++)
        put_record(out, header, json_at(rows, i));
}

static json_object *main_list(json_object *document)
{
    json_object *results = json_get(document, "results");
    bool results_hold_verdicts = json_get(json_at(results, 1), "verdict");
    const char *keys[] = {
        "culprits",    "changes", "findings", results_hold_verdicts ? "results" : "",
        "comparisons", "results", "series",   "functions"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (json_length(json_get(document, keys[i])) > 0)
            return json_get(document, keys[i]);
    return NULL;
}

static void put_table(GString *out, const Table *table)
{
    for (guint row = 0; row < table_rows(table); row++) {
        for (guint column = 0; column < table_columns(table); column++) {
            g_autofree char *text = text_unmarked(table_at(table, row, column)->text);
            put_text(out, text);
            g_string_append_c(out, column + 1 < table_columns(table) ? ',' : '\n');
        }
    }
}

static void append_all(json_object *entries, json_object *more)
{
    for (size_t i = 0; i < json_length(more); i++)
        json_object_array_add(entries, json_object_get(json_at(more, i)));
}

void render_csv(const Report *report, GString *out)
{
    g_autoptr(json_object) entries = json_object_new_array();
    append_all(entries, main_list(report->document));
    append_all(entries, json_get(report->document, "data")); /* goes with `functions` */
    if (json_length(entries) > 0) {
        put_entries(out, entries);
        return;
    }
    for (guint i = 0; i < report->blocks->len; i++) {
        const Block *block = report->blocks->pdata[i];
        if (block->kind == BLOCK_TABLE && block_exported(report, block)) {
            put_table(out, block->table);
            return;
        }
    }
}
