/* What github-action-benchmark keeps: `window.BENCHMARK_DATA = ` and then
 * {entries: {SUITE: [{commit: {id}, tool, benches: [{name, value, unit}]}]}}, oldest first.
 * With its external-data-json-path it writes the JSON alone. */
#include "import/history_formats.h"

#include "base/json.h"
#include <math.h>

#define VARIABLE "window.BENCHMARK_DATA"

bool history_is_data_js(const char *text)
{
    text += strspn(text, " \t\r\n");
    if (*text == '{')
        return strstr(text, "\"entries\"") && strstr(text, "\"benches\"");
    return g_str_has_prefix(text, VARIABLE);
}

/* The action knows the direction by the tool alone, which is wrong for JMH's and Go's rates. */
static Measure measure_for(const char *tool, const char *unit, const HistoryDefaults *defaults)
{
    static const char *const bigger[] = {"customBiggerIsBetter", "benchmarkjs", "pytest", NULL};
    Measure measure = history_measure(unit, defaults);
    if (tool && (measure.undirected || g_str_has_prefix(tool, "custom"))) {
        measure.higher_is_better = g_strv_contains(bigger, tool);
        measure.undirected = false;
    }
    return measure;
}

static double value_of(json_object *bench)
{
    const char *text = json_get_text(bench, "value");
    double value = json_get_number(bench, "value");
    return !text || parse_number(text, &value) ? value : NAN;
}

/* `suite` is NULL unless it is needed to tell benchmarks apart. */
static bool read_run(History *history, json_object *run, const char *suite,
                     const HistoryDefaults *defaults, GError **error)
{
    const char *id = json_get_text(json_get(run, "commit"), "id");
    json_object *benches = json_get(run, "benches");
    if (!id || !json_object_is_type(benches, json_type_array))
        return fail(error, "it has no %s", id ? "list of benches" : "commit id");
    Commit *commit = history_commit(history, id);
    for (size_t i = 0; i < json_length(benches); i++) {
        json_object *bench = json_at(benches, i);
        const char *own_name = json_get_text(bench, "name");
        double value = value_of(bench);
        if (!own_name)
            return fail(error, "bench %zu has no name", i + 1);
        /* JSON.stringify() writes null for NaN. */
        if (isnan(value) && json_get(bench, "value"))
            return fail(error, "the value of \"%.60s\" is not a number", own_name);
        g_autofree char *name = suite ? g_strconcat(suite, ": ", own_name, NULL) : NULL;
        Measure measure =
            measure_for(json_get_text(run, "tool"), json_get_text(bench, "unit"), defaults);
        HistorySeries *series = history_series(history, name ? name : own_name,
                                               defaults->machine ? defaults->machine : "", measure);
        history_series_add(series, commit, value * measure.scale);
    }
    return true;
}

/* Spaces take the place of the JavaScript, so that errors keep their positions. */
static json_object *parse_script(const char *text, size_t size, const char *name, GError **error)
{
    g_autofree char *json = g_strndup(text, size);
    for (char *c = json; *c && *c != '{'; c++)
        *c = *c == '\n' ? '\n' : ' ';
    size = strlen(g_strchomp(json));
    return json_parse(json, size - (size && json[size - 1] == ';'), name, error);
}

bool history_read_data_js(History *history, const char *text, size_t size, const char *name,
                          const HistoryDefaults *defaults, GError **error)
{
    g_autoptr(json_object) root = parse_script(text, size, name, error);
    if (!root)
        return false;
    json_object *suites = json_get(root, "entries");
    if (!json_object_is_type(suites, json_type_object))
        return fail(error, "%s has no \"entries\"", name);
    json_object_iter suite;
    json_object_object_foreachC(suites, suite)
    {
        const char *prefix = json_object_object_length(suites) > 1 ? suite.key : NULL;
        for (size_t i = 0; i < json_length(suite.val); i++)
            if (!read_run(history, json_at(suite.val, i), prefix, defaults, error)) {
                g_prefix_error(error, "%s: entry %zu of \"%.60s\": ", name, i + 1, suite.key);
                return false;
            }
    }
    return true;
}
