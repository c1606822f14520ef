/* Iteration times in a table, with a row for each iteration, or a column or row for each process.
 */
#include "import/csv.h"
#include "import/iteration_source.h"
#include "stats/steady.h"

#include <math.h>

static bool add_cell(Source *source, Lap *lap, const CsvTable *table, guint row, guint column,
                     const char *unit, GError **error)
{
    double value;
    if (!csv_table_number(table, row, column, &value, error))
        return false;
    if (isnan(value))
        return true;
    lap->last_digit = last_digit_of(csv_table_text(table, row, column));
    Iteration place = {.block = csv_table_line(table, row) - row};
    return source_add_time(source, lap, value, unit, place, error);
}

static char *column_unit(const CsvTable *table, guint column)
{
    char *unit = csv_table_unit(table, column, NULL);
    return unit ? unit : g_ascii_strdown(csv_table_header(table, column), -1);
}

/* Whether the column counts the rows. */
static bool is_index(const CsvTable *table, guint column)
{
    double first = 0, value = 0;
    csv_table_number(table, 0, column, &first, NULL);
    for (guint row = 0; row < csv_table_rows(table); row++)
        if (!csv_table_number(table, row, column, &value, NULL) || value != first + row)
            return false;
    return csv_table_columns(table) > 1 && csv_table_rows(table) > 1;
}

/* Labels that differ only in letter case, or in how their accents are stored, are one. */
static const char *first_spelling(GHashTable *spellings, const char *label)
{
    const char *first = g_hash_table_lookup(spellings, label);
    if (first)
        return first;
    g_autofree char *valid = g_utf8_make_valid(label, -1), *folded = g_utf8_casefold(valid, -1);
    char *key = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKC);
    first = g_hash_table_lookup(spellings, key);
    first = first ? first : label;
    g_hash_table_insert(spellings, key, (char *)first);
    g_hash_table_insert(spellings, g_strdup(label), (char *)first);
    return first;
}

/* One iteration in each row, perhaps with its process and its label. */
static bool read_long_table(Source *source, const CsvTable *table, guint times, GError **error)
{
    int process = csv_table_find(table, "process|fork|pid|execution|launch|run");
    int label = csv_table_find(table, "label|side|name|benchmark|command");
    process = process >= 0 && is_index(table, process) ? -1 : process;
    g_autofree char *unit = column_unit(table, times);
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint row = 0; row < csv_table_rows(table); row++) {
        const char *name =
            label < 0 ? "" : first_spelling(spellings, csv_table_text(table, row, label));
        g_autofree char *key =
            g_strjoin("\n", name, process < 0 ? "" : csv_table_text(table, row, process), NULL);
        Lap *lap = g_hash_table_lookup(open, key);
        if (g_hash_table_size(spellings) > 10 * ITERATIONS_MAX_LABELS)
            return fail(error, "%s has more than %d labels", source->path, ITERATIONS_MAX_LABELS);
        if (!lap)
            g_hash_table_insert(open, g_steal_pointer(&key), lap = laps_add(source->laps, name));
        if (!add_cell(source, lap, table, row, times, unit, error))
            return false;
        if (lap->details->len > 0)
            g_array_index(lap->details, Iteration, lap->details->len - 1).offset = row;
    }
    return true;
}

/* "run 1" and "run 2" are processes of one label, but "jdk17" and "jdk21" are two labels. */
static void drop_process_numbers(GPtrArray *laps)
{
    bool counted = false;
    for (guint i = 0; i < laps->len; i++)
        counted |= g_regex_match_simple("^\\D*0*[01]\\D*$", ((Lap *)laps->pdata[i])->label, 0, 0);
    for (guint i = 0; counted && i < laps->len; i++) {
        Lap *lap = laps->pdata[i];
        g_autofree char *numbered = lap->label;
        lap->label = label_without_digits(numbered);
    }
}

/* One process in each column. */
static bool read_columns(Source *source, const CsvTable *table, GError **error)
{
    for (guint column = 0; column < csv_table_columns(table); column++) {
        if (!csv_table_is_numeric(table, column) || is_index(table, column))
            continue;
        g_autofree char *unit = column_unit(table, column);
        Lap *lap = laps_add(source->laps, csv_table_header(table, column));
        for (guint row = 0; row < csv_table_rows(table); row++)
            if (!add_cell(source, lap, table, row, column, unit, error))
                return false;
    }
    drop_process_numbers(source->laps);
    return true;
}

/* One process in each row, perhaps after its number and its label. */
static bool read_rows(Source *source, const CsvTable *table, GError **error)
{
    guint first =
        csv_table_find(table, "process_exec_num|process|fork|run") == 0 || is_index(table, 0);
    bool labelled = !csv_table_is_numeric(table, first);
    for (guint row = 0; row < csv_table_rows(table); row++) {
        Lap *lap = laps_add(source->laps, labelled ? csv_table_text(table, row, first) : "");
        for (guint column = first + labelled; column < csv_table_columns(table); column++)
            if (!add_cell(source, lap, table, row, column, NULL, error))
                return false;
    }
    if (first == 0)
        drop_process_numbers(source->laps);
    return true;
}

bool source_read_table(Source *source, char *text, GError **error)
{
    g_autoptr(CsvTable) table = csv_table_split(text, source->path, error);
    if (!table)
        return false;
    int times = csv_table_find(table, "time|duration|elapsed|wall|value|seconds|s|ms|us|ns");
    if (times >= 0)
        return read_long_table(source, table, times, error);
    guint columns = csv_table_columns(table);
    if (columns >= STEADY_MIN_ITERATIONS && columns > csv_table_rows(table))
        return read_rows(source, table, error);
    return read_columns(source, table, error);
}
