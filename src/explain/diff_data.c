/* Differences that belong to no function. */
#include "explain/diff.h"

static const struct {
    const char *key, *phrase;
} kinds[] = {
    [DIFFERENCE_VARIABLE] = {"variable", "size or initial value"},
    [DIFFERENCE_EXPORT] = {"export", "exported symbol"},
    [DIFFERENCE_LIST] = {"list", "entries, or their order"},
    [DIFFERENCE_SECTION] = {"section", "data that no function was seen to use"},
    [DIFFERENCE_UNWIND] = {"unwind", "entry in the unwind table"},
    [DIFFERENCE_VERSION] = {"version", "version of the imported symbol"},
    [DIFFERENCE_LOADING] = {"loading", "setting for the loader"},
    [DIFFERENCE_SEARCH_PATH] = {"search-path", "folders searched for libraries"},
};

static void document_add_difference(Report *report, const Difference *difference)
{
    json_object *entry = json_append_object(report->document, "data");
    json_set_text(entry, "kind", kinds[difference->kind].key);
    json_set_text(entry, "name", difference->name);
    json_set_text(entry, "status", difference->unsure ? "unsure" : "changed");
    if (difference->user)
        json_set_text(entry, "used_by", function_name(difference->user));
    if (difference->values[0]) {
        json_set_text(entry, "old", difference->values[0]);
        json_set_text(entry, "new", difference->values[1]);
    }
}

static void add_row(Table *table, const Difference *difference)
{
    char *const *values = difference->values;
    const char *phrase = kinds[difference->kind].phrase;
    table_cell(table, TONE_PLAIN, "`%s`", difference->name);
    table_cell(table, TONE_WARNING, "%s", difference->unsure ? "unsure" : "changed");
    if (difference->user)
        table_cell(table, TONE_PLAIN, "%s; `%s` uses it", phrase, function_name(difference->user));
    else if (values[0])
        table_cell(table, TONE_PLAIN, "%s: %s → %s", phrase, *values[0] ? values[0] : "none",
                   *values[1] ? values[1] : "none");
    else
        table_cell(table, TONE_PLAIN, "%s", phrase);
}

void explain_data(Report *report, BinaryDiff *diff, guint most)
{
    const GArray *data = binary_diff_data(diff);
    json_ensure_array(report->document, "data");
    Table *table = data->len ? report_table(report, "lll", "Data", "Status", "What") : NULL;
    for (guint i = 0; i < data->len; i++) {
        document_add_difference(report, &g_array_index(data, Difference, i));
        if (i < most)
            add_row(table, &g_array_index(data, Difference, i));
    }
    if (data->len > most)
        report_text(report, "And %u more. `--all` lists them.", data->len - most);
}

void explain_changed_variables(Report *report, BinaryDiff *diff)
{
    enum { MOST_NAMED = 5 };
    const GArray *data = binary_diff_data(diff);
    g_autoptr(GString) list = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < data->len; i++) {
        const Difference *difference = &g_array_index(data, Difference, i);
        if (difference->kind != DIFFERENCE_VARIABLE || difference->unsure)
            continue;
        json_object_array_add(json_ensure_array(report->document, "variables"),
                              json_text(difference->name));
        if (count++ < MOST_NAMED)
            g_string_append_printf(list, "%s`%s`", list->len ? ", " : "", difference->name);
    }
    if (count)
        report_note(report, "The size or initial value of %u writable variable%s differs: %s%s.",
                    count, plural(count), list->str, count > MOST_NAMED ? " and more" : "");
}
