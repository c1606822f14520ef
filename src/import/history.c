#include "import/history_formats.h"

#include <math.h>

/* Enough to hold any table's title and header. */
#define OPENING_SIZE (1 << 20)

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

void history_add_results(History *history, const BenchmarkSet *results, Commit *commit,
                         const char *machine)
{
    for (guint i = 0; i < results->benchmarks->len; i++) {
        const Benchmark *benchmark = results->benchmarks->pdata[i];
        Summary summary = benchmark->summary;
        history_series_add(history_series(history, benchmark->name, machine, benchmark->measure),
                           commit, isnan(summary.mean) ? summary.median : summary.mean);
    }
}

Measure history_measure(const char *unit, const HistoryDefaults *defaults)
{
    Measure measure = measure_from_unit(unit && *unit    ? unit
                                        : defaults->unit ? defaults->unit
                                                         : "");
    if (measure.undirected && defaults->higher_is_better) {
        measure.higher_is_better = true;
        measure.undirected = false;
    }
    return measure;
}

bool history_recognise(const char *text, size_t size)
{
    if (history_is_data_js(text))
        return true;
    char first = text[strspn(text, " \t\r\n")];
    if (first == '{' || first == '[')
        return false;
    const char *line_end = size > OPENING_SIZE ? strchr(text + OPENING_SIZE, '\n') : NULL;
    g_autoptr(CsvTable) opening =
        line_end ? csv_table_parse(text, line_end - text, "", NULL) : NULL;
    if (!opening)
        opening = csv_table_parse(text, size, "", NULL);
    return opening && history_is_table(opening);
}

static bool read_any(History *history, const char *text, size_t size, const char *name,
                     const HistoryDefaults *defaults, GError **error)
{
    if (history_is_data_js(text))
        return history_read_data_js(history, text, size, name, defaults, error);
    if (text[strspn(text, " \t\r\n")] == '{')
        return fail(error,
                    "%s is not a history. If it is the result of one run, store it with "
                    "`whyslower history add`",
                    name);
    g_autoptr(CsvTable) table = csv_table_parse(text, size, name, error);
    return table && history_read_table(history, table, name, defaults, error);
}

static size_t count_readings(const History *history)
{
    size_t count = 0;
    for (guint i = 0; i < history->series->len; i++)
        count += ((const HistorySeries *)history->series->pdata[i])->readings->len;
    return count;
}

bool history_parse(History *history, const char *text, size_t size, const char *name,
                   const HistoryDefaults *defaults, GError **error)
{
    size_t before = count_readings(history);
    return read_any(history, text, size, name, defaults, error) &&
           (count_readings(history) > before || fail(error, "%s holds no measurements", name));
}
