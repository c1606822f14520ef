#include "import/history_formats.h"

#include <math.h>

/* Enough to hold any table's title and header. */
#define OPENING_SIZE (1 << 20)

void history_add_results(History *history, const BenchmarkSet *results, Commit *commit,
                         const HistoryDefaults *defaults)
{
    for (guint i = 0; i < results->benchmarks->len; i++) {
        const Benchmark *benchmark = results->benchmarks->pdata[i];
        Measure measure = benchmark->measure;
        double value = benchmark->summary.mean;
        if (results->unit_assumed && defaults->unit && measure.unit == UNIT_SECONDS &&
            measure.scale == 1) {
            measure = history_measure(NULL, defaults);
            value *= measure.scale;
        }
        history_series_add(history_series(history, benchmark->name, defaults->machine, measure),
                           commit, value);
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

bool history_recognise(const char *text)
{
    if (history_is_data_js(text))
        return true;
    char first = text[strspn(text, " \t\r\n")];
    if (first == '{' || first == '[')
        return false;
    size_t size = strlen(text);
    const char *line_end = size > OPENING_SIZE ? strchr(text + OPENING_SIZE, '\n') : NULL;
    g_autoptr(CsvTable) opening =
        line_end ? csv_table_parse(text, line_end - text, "", NULL) : NULL;
    if (!opening)
        opening = csv_table_parse(text, size, "", NULL);
    return opening && history_is_table(opening);
}

static bool read_any(History *history, char *text, const char *name,
                     const HistoryDefaults *defaults, GError **error)
{
    if (history_is_data_js(text))
        return history_read_data_js(history, text, name, defaults, error);
    if (text[strspn(text, " \t\r\n")] == '{')
        return fail(error,
                    "%s is not a history. If it is the result of one run, store it with "
                    "`whyslower history add`",
                    name);
    g_autoptr(CsvTable) table = csv_table_split(text, name, error);
    return table && history_read_table(history, table, name, defaults, error);
}

static size_t count_readings(const History *history)
{
    size_t count = 0;
    for (guint i = 0; i < history->series->len; i++)
        count += ((const HistorySeries *)history->series->pdata[i])->readings->len;
    return count;
}

bool history_parse(History *history, char *text, const char *name, const HistoryDefaults *defaults,
                   GError **error)
{
    size_t before = count_readings(history);
    return read_any(history, text, name, defaults, error) &&
           (count_readings(history) > before || fail(error, "%s holds no measurements", name));
}
