#include "import/spelling.h"

#include <string.h>

char *spelling_key(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    g_auto(GStrv) words = g_strsplit(normal, " ", -1);
    GString *key = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *folded = **word == '-' ? g_strdup(*word) : g_utf8_casefold(*word, -1);
        if (*folded)
            g_string_append(g_string_append(key, key->len ? " " : ""), folded);
    }
    if (key->len > 1 && key->str[key->len - 1] == '.' && !strchr(" ./", key->str[key->len - 2]))
        g_string_truncate(key, key->len - 1);
    return g_string_free(key, false);
}

static guint rows_of(GHashTable *counts, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
}

GHashTable *spelling_slips(const CsvTable *table, guint column)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint row = 0; row < csv_table_rows(table); row++) {
        const char *name = csv_table_text(table, row, column);
        g_hash_table_insert(counts, (char *)name, GUINT_TO_POINTER(rows_of(counts, name) + 1));
    }
    guint count;
    g_autofree char **names = (char **)g_hash_table_get_keys_as_array(counts, &count);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_full(count, g_free);
    g_autoptr(GHashTable) commonest = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        g_ptr_array_add(keys, spelling_key(names[i]));
        const char *other = g_hash_table_lookup(commonest, keys->pdata[i]);
        if (!other || rows_of(counts, names[i]) > rows_of(counts, other))
            g_hash_table_insert(commonest, keys->pdata[i], names[i]);
    }
    GHashTable *slips = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        char *usual = g_hash_table_lookup(commonest, keys->pdata[i]);
        if (2 * rows_of(counts, names[i]) <= rows_of(counts, usual))
            g_hash_table_insert(slips, names[i], usual);
    }
    return slips;
}

static const Commit *commit_at(const HistorySeries *series, guint i)
{
    return g_array_index(series->readings, Reading, i).commit;
}

static bool share_a_commit(const HistorySeries *a, const HistorySeries *b)
{
    g_autoptr(GHashTable) commits = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < a->readings->len; i++)
        g_hash_table_add(commits, (Commit *)commit_at(a, i));
    for (guint i = 0; i < b->readings->len; i++)
        if (g_hash_table_contains(commits, commit_at(b, i)))
            return true;
    return false;
}

static int by_arrival(const void *left, const void *right)
{
    guint a = ((const Reading *)left)->commit->index, b = ((const Reading *)right)->commit->index;
    return (a > b) - (a < b);
}

/* Returns the one that is left with the readings: that which had more. */
static HistorySeries *join(HistorySeries *a, HistorySeries *b)
{
    if (b->readings->len > a->readings->len)
        return join(b, a);
    g_array_append_vals(a->readings, b->readings->data, b->readings->len);
    g_array_sort(a->readings, by_arrival);
    g_array_set_size(b->readings, 0);
    return a;
}

void spelling_join_series(History *history)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < history->series->len; i++) {
        HistorySeries *series = history->series->pdata[i];
        g_autofree char *name = spelling_key(series->name);
        char *key = g_strjoin("\n", name, series->machine, series->measure.metric, NULL);
        HistorySeries *other = g_hash_table_lookup(seen, key);
        if (other)
            series = share_a_commit(other, series) ? other : join(other, series);
        g_hash_table_insert(seen, key, series);
    }
}
