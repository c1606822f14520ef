/* What github-action-benchmark keeps: `window.BENCHMARK_DATA = ` and then
 * {entries: {SUITE: [{commit: {id}, tool, benches: [{name, value, unit}]}]}}, oldest first.
 * With its external-data-json-path it writes the JSON alone. */
#include "import/history_formats.h"

#include "import/node.h"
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

static double value_of(const Node *bench)
{
    const char *text = node_get_text(bench, "value");
    double value = node_get_number(bench, "value");
    return !text || parse_number(text, &value) ? value : NAN;
}

/* `suite` is NULL unless it is needed to tell benchmarks apart. */
static bool read_run(History *history, const Node *run, const char *suite,
                     const HistoryDefaults *defaults, GError **error)
{
    const char *id = node_get_text(node_get(run, "commit"), "id");
    const Node *benches = node_get(run, "benches");
    if (!id || node_kind(benches) != NODE_ARRAY)
        return fail(error, "it has no %s", id ? "list of benches" : "commit id");
    Commit *commit = history_commit(history, id);
    for (size_t i = 0; i < node_length(benches); i++) {
        const Node *bench = node_at(benches, i);
        const char *own_name = node_get_text(bench, "name");
        double value = value_of(bench);
        if (!own_name)
            return fail(error, "bench %zu has no name", i + 1);
        /* JSON.stringify() writes null for NaN. */
        if (isnan(value) && node_get(bench, "value"))
            return fail(error, "the value of \"%.60s\" is not a number", own_name);
        g_autofree char *name = suite ? g_strconcat(suite, ": ", own_name, NULL) : NULL;
        Measure measure =
            measure_for(node_get_text(run, "tool"), node_get_text(bench, "unit"), defaults);
        HistorySeries *series = history_series(history, name ? name : own_name,
                                               defaults->machine ? defaults->machine : "", measure);
        history_series_add(series, commit, value * measure.scale);
    }
    return true;
}

/* Spaces take the place of the JavaScript, so that errors keep their positions. */
static Node *parse_script(char *text, const char *name, GError **error)
{
    for (char *c = text; *c && *c != '{'; c++)
        *c = *c == '\n' ? '\n' : ' ';
    if (g_str_has_suffix(g_strchomp(text), ";"))
        text[strlen(text) - 1] = 0;
    return node_parse(text, name, error);
}

bool history_read_data_js(History *history, char *text, const char *name,
                          const HistoryDefaults *defaults, GError **error)
{
    g_autoptr(Node) root = parse_script(text, name, error);
    if (!root)
        return false;
    const Node *suites = node_get(root, "entries");
    if (node_kind(suites) != NODE_OBJECT)
        return fail(error, "%s has no \"entries\"", name);
    for (size_t s = 0; s < node_members(suites); s++) {
        const char *suite = node_key(suites, s), *prefix = node_members(suites) > 1 ? suite : NULL;
        const Node *runs = node_member(suites, s);
        for (size_t i = 0; i < node_length(runs); i++)
            if (!read_run(history, node_at(runs, i), prefix, defaults, error)) {
                g_prefix_error(error, "%s: entry %zu of \"%.60s\": ", name, i + 1, suite);
                return false;
            }
    }
    return true;
}
