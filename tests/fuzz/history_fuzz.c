/* Any text, read as a history, judged and drawn. */
#include "explain/trend.h"
#include "import/history.h"
#include "report/render.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(History) history = history_new();
    history_recognise(text);
    if (!history_parse(history, text, "input", &(HistoryDefaults){0}, NULL))
        return 0;

    TrendView view = {.rule = {0.02, 0.05}, .every_series = true};
    g_autoptr(GPtrArray) trends = g_ptr_array_new_with_free_func((GDestroyNotify)trend_free);
    for (guint i = 0; i < history->series->len; i++) {
        const HistorySeries *series = history->series->pdata[i];
        if (series->readings->len)
            g_ptr_array_add(trends, trend_of(series, view.rule));
    }
    g_autoptr(Report) report = report_new();
    g_autoptr(GString) page = g_string_new(NULL);
    explain_trends(report, trends, &view);
    render_html(report, page);
    return 0;
}
