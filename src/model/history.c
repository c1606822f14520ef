#include "model/history.h"

#include <math.h>

static void series_free(void *data)
{
    HistorySeries *series = data;
    g_free(series->name);
    g_free(series->machine);
    g_array_unref(series->readings);
    g_free(series);
}

static void commit_free(void *data)
{
    g_free(((Commit *)data)->id);
    g_free(data);
}

static guint series_hash(gconstpointer data)
{
    const HistorySeries *series = data;
    return g_str_hash(series->name) * 31 + g_str_hash(series->machine) +
           g_str_hash(series->measure.metric);
}

static gboolean series_equal(gconstpointer a, gconstpointer b)
{
    const HistorySeries *left = a, *right = b;
    return g_str_equal(left->name, right->name) && g_str_equal(left->machine, right->machine) &&
           g_str_equal(left->measure.metric, right->measure.metric);
}

History *history_new(void)
{
    History *history = g_new(History, 1);
    *history = (History){
        g_ptr_array_new_with_free_func(series_free), g_ptr_array_new_with_free_func(commit_free),
        g_hash_table_new(series_hash, series_equal), g_hash_table_new(g_str_hash, g_str_equal)};
    return history;
}

void history_free(History *history)
{
    g_hash_table_unref(history->series_by_key);
    g_hash_table_unref(history->commits_by_id);
    g_ptr_array_unref(history->series);
    g_ptr_array_unref(history->commits);
    g_free(history);
}

HistorySeries *history_series(History *history, const char *name, const char *machine,
                              Measure measure)
{
    HistorySeries key = {(char *)name, (char *)machine, measure};
    HistorySeries *series = g_hash_table_lookup(history->series_by_key, &key);
    if (!series) {
        series = g_new(HistorySeries, 1);
        *series = (HistorySeries){g_strdup(name), g_strdup(machine), measure,
                                  g_array_new(false, false, sizeof(Reading))};
        g_ptr_array_add(history->series, series);
        g_hash_table_add(history->series_by_key, series);
    }
    return series;
}

Commit *history_commit(History *history, const char *id)
{
    Commit *commit = id ? g_hash_table_lookup(history->commits_by_id, id) : NULL;
    if (!commit) {
        commit = g_new(Commit, 1);
        *commit = (Commit){.id = g_strdup(id), .time = NAN, .index = history->commits->len};
        g_ptr_array_add(history->commits, commit);
        if (id)
            g_hash_table_insert(history->commits_by_id, commit->id, commit);
    }
    return commit;
}

void history_rename_commit(History *history, Commit *commit, const char *id)
{
    g_hash_table_remove(history->commits_by_id, commit->id);
    g_free(commit->id);
    commit->id = g_strdup(id);
    g_hash_table_replace(history->commits_by_id, commit->id, commit);
}

void history_series_add(HistorySeries *series, Commit *commit, double value)
{
    Reading reading = {commit, value};
    if (isfinite(value))
        g_array_append_val(series->readings, reading);
}
