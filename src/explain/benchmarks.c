#include "explain/benchmarks.h"

#include "import/own.h"
#include "import/spelling.h"
#include "report/prose.h"
#include <math.h>

enum { MOST_NAMES = 20, MOST_EXTRA_COLUMNS = 3, MOST_TABLES = 20, MOST_DRAWN = 6 };

Label format_measured(double value, const Measure *measure)
{
    Label label = format_value(value, measure->unit);
    if (measure->per_second && !isnan(value))
        g_strlcat(label.text, "/s", sizeof label.text);
    return label;
}

ShownName shown_name(const char *name)
{
    ShownName shown;
    size_t room = sizeof shown.text - strlen("…");
    if (g_strlcpy(shown.text, name, room) >= room) {
        const char *end;
        g_utf8_validate(shown.text, -1, &end);
        shown.text[end - shown.text] = 0;
        g_strlcat(shown.text, "…", sizeof shown.text);
    }
    g_strdelimit(shown.text, "\r\n", ' ');
    return shown;
}

char *list_names(const GPtrArray *names)
{
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MOST_NAMES); i++) {
        g_autofree char *name = prose_printf("`%s`", shown_name(names->pdata[i]).text);
        g_string_append_printf(list, "%s%s", i ? ", " : "", name);
    }
    if (names->len > MOST_NAMES)
        g_string_append_printf(list, " and %u more", names->len - MOST_NAMES);
    return g_string_free(list, false);
}

size_t explain_shared_prefix(Report *report, const GPtrArray *names)
{
    enum { LONG_NAME = 50, LEAST_SAVING = 16 };
    if (names->len < 2)
        return 0;
    const char *first = names->pdata[0];
    size_t shared = strcspn(first, "( ["), longest = 0;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        longest = MAX(longest, strlen(name));
        while (shared && (strncmp(name, first, shared) != 0 || !name[shared] ||
                          !strchr("./:", first[shared - 1])))
            shared--;
    }
    if (longest < LONG_NAME || shared < LEAST_SAVING)
        return 0;
    g_autofree char *prefix = g_strndup(first, shared);
    report_text(report, "Names below start with `%s`", shown_name(prefix).text)->tone = TONE_QUIET;
    return shared;
}

void explain_rows_left_out(Report *report, guint rows)
{
    if (rows > MOST_BENCHMARK_ROWS)
        report_text(report, "%u more rows are in the JSON (`--json`).", rows - MOST_BENCHMARK_ROWS)
            ->tone = TONE_QUIET;
}

/* In order of appearance. */
static GPtrArray *metrics_of(const GPtrArray *benchmarks, guint limit)
{
    GPtrArray *metrics = g_ptr_array_new();
    for (guint i = 0; i < benchmarks->len && metrics->len < limit; i++) {
        const char *metric = ((Benchmark *)benchmarks->pdata[i])->measure.metric;
        if (!g_ptr_array_find(metrics, metric, NULL))
            g_ptr_array_add(metrics, (char *)metric);
    }
    return metrics;
}

/* The first few secondary metrics of the benchmarks whose main one is `metric`. */
static GPtrArray *metrics_beside(const BenchmarkSet *set, const char *metric)
{
    g_autoptr(GPtrArray) beside = g_ptr_array_new();
    for (guint i = 0; i < set->benchmarks->len; i++) {
        Benchmark *benchmark = set->benchmarks->pdata[i];
        const Benchmark *main =
            benchmark->secondary ? benchmark_set_find(set, benchmark->name, metric) : NULL;
        if (main && !main->secondary)
            g_ptr_array_add(beside, benchmark);
    }
    return metrics_of(beside, MOST_EXTRA_COLUMNS);
}

static GPtrArray *main_benchmarks(const BenchmarkSet *set, const char *metric)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < set->benchmarks->len; i++) {
        Benchmark *benchmark = set->benchmarks->pdata[i];
        if (!benchmark->secondary && (!metric || benchmark->measure.metric == metric))
            g_ptr_array_add(chosen, benchmark);
    }
    return chosen;
}

static void value_cell(Table *table, Tone tone, double value, const Benchmark *benchmark)
{
    table_cell(table, tone, "%s",
               isnan(value) ? "" : format_measured(value, &benchmark->measure).text);
}

/* "2 × 5" is two processes of five iterations each. */
static void samples_cell(Table *table, const Benchmark *benchmark)
{
    guint processes = benchmark_processes(benchmark);
    size_t count = MAX(benchmark->summary.count, processes);
    if (!benchmark->summary.count)
        table_cell(table, TONE_QUIET, "%s", "");
    else
        table_cell(table, TONE_QUIET, "%u × %.*f", processes, count % processes != 0,
                   (double)count / processes);
}

static void add_figures(Table *table, const BenchmarkSet *set, const Benchmark *benchmark,
                        const GPtrArray *extras, bool with_spread)
{
    Summary summary = benchmark->summary;
    value_cell(table, TONE_PLAIN, summary.mean, benchmark);
    if (with_spread) {
        double spread = summary.stddev / fabs(summary.mean);
        table_cell(table, TONE_QUIET, "%s", isfinite(spread) ? format_percent(spread).text : "");
        value_cell(table, TONE_QUIET, summary.median, benchmark);
        value_cell(table, TONE_QUIET, summary.min, benchmark);
        samples_cell(table, benchmark);
    }
    for (guint i = 0; i < extras->len; i++) {
        const Benchmark *extra = benchmark_set_find(set, benchmark->name, extras->pdata[i]);
        table_cell(table, TONE_QUIET, "%s",
                   extra ? format_measured(extra->summary.mean, &extra->measure).text : "");
    }
}

static void add_table(Report *report, const BenchmarkSet *set, const char *metric)
{
    g_autoptr(GPtrArray) rows = main_benchmarks(set, metric);
    g_autoptr(GPtrArray) extras = metrics_beside(set, metric);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool with_spread = false;
    for (guint i = 0; i < rows->len; i++) {
        const Benchmark *benchmark = rows->pdata[i];
        with_spread |= !isnan(benchmark->summary.stddev);
        g_ptr_array_add(names, benchmark->name);
    }
    size_t prefix = explain_shared_prefix(report, names);
    g_autofree char *alignment = g_strnfill(2 + 4 * with_spread + extras->len, 'r');
    alignment[0] = 'l';
    Table *table = report_table_without_header(report, alignment);
    table_cell(table, TONE_PLAIN, "benchmark");
    table_cell(table, TONE_PLAIN, "%s%s", with_spread ? "mean " : "", metric);
    static const char *const spread_headers[] = {"± σ", "median", "min", "processes × runs"};
    for (size_t i = 0; with_spread && i < G_N_ELEMENTS(spread_headers); i++)
        table_cell(table, TONE_PLAIN, "%s", spread_headers[i]);
    for (guint i = 0; i < extras->len; i++)
        table_cell(table, TONE_PLAIN, "%s", (char *)extras->pdata[i]);
    for (guint i = 0; i < MIN(rows->len, MOST_BENCHMARK_ROWS); i++) {
        table_cell(table, TONE_PLAIN, "%s", shown_name((char *)names->pdata[i] + prefix).text);
        add_figures(table, set, rows->pdata[i], extras, with_spread);
    }
    explain_rows_left_out(report, rows->len);
}

/* Only rivals are alike enough to share an axis. */
static void draw_distributions(Report *report, const BenchmarkSet *set)
{
    g_autoptr(GPtrArray) drawn = main_benchmarks(set, measure_intern("time"));
    if (!drawn->len || drawn->len > (set->rival_benchmarks ? MOST_DRAWN : 1))
        return;
    for (guint i = 0; i < drawn->len; i++)
        if (((Benchmark *)drawn->pdata[i])->values->len < 10)
            return;
    Distribution *distribution = report_distribution(report, UNIT_SECONDS);
    for (guint i = 0; i < drawn->len; i++) {
        const Benchmark *benchmark = drawn->pdata[i];
        distribution_add(distribution, benchmark->name, (double *)benchmark->values->data,
                         benchmark->values->len);
    }
}

void explain_benchmark_tables(Report *report, const BenchmarkSet *set)
{
    g_autoptr(GPtrArray) main = main_benchmarks(set, NULL);
    g_autoptr(GPtrArray) metrics = metrics_of(main, MOST_TABLES + 1);
    for (guint i = 0; i < MIN(metrics->len, MOST_TABLES); i++)
        add_table(report, set, metrics->pdata[i]);
    if (metrics->len > MOST_TABLES)
        report_text(report, "More metrics are in the JSON (`--json`).")->tone = TONE_QUIET;
    draw_distributions(report, set);
}

void document_host(Report *report, const char *machine)
{
    if (!machine || !*machine)
        return;
    json_object *hosts = json_ensure_array(report->document, "hosts");
    for (size_t i = json_length(hosts); i-- > 0;)
        if (g_str_equal(json_object_get_string(json_at(hosts, i)), machine))
            return;
    json_object_array_add(hosts, json_text(machine));
}

Block *explain_benchmark_source(Report *report, const BenchmarkSet *set, const char *path)
{
    g_autoptr(GPtrArray) main = main_benchmarks(set, NULL);
    document_host(report, set->machine);
    return report_answer(report, TONE_PLAIN, "`%s` holds %u benchmark%s (%s%s%s).", path, main->len,
                         plural(main->len), set->format, set->machine ? ", on " : "",
                         set->machine ? set->machine : "");
}

/* In a table that someone typed they may be one benchmark. */
static void note_lookalikes(Report *report, const BenchmarkSet *set, const char *label)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < set->benchmarks->len; i++) {
        char *name = ((Benchmark *)set->benchmarks->pdata[i])->family;
        g_autofree char *key = spelling_key(name);
        const char *other = g_hash_table_lookup(seen, key);
        if (other && !g_str_equal(other, name)) {
            report_note(report,
                        "%s has both `%s` and `%s`, which are kept apart. If they are one "
                        "benchmark, spell them alike.",
                        label, shown_name(other).text, shown_name(name).text);
            return;
        }
        g_hash_table_insert(seen, g_steal_pointer(&key), name);
    }
}

static void note_failed_runs(Report *report, const BenchmarkSet *set, const char *label)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < set->benchmarks->len; i++)
        if (((Benchmark *)set->benchmarks->pdata[i])->failed_runs)
            g_ptr_array_add(names, ((Benchmark *)set->benchmarks->pdata[i])->name);
    g_autofree char *list = list_names(names);
    if (names->len)
        report_note(report,
                    "In %s, runs of %s did not exit with status 0. Against runs that all did, "
                    "they get no verdict.",
                    label, list);
}

void explain_benchmark_doubts(Report *report, const BenchmarkSet *set, const char *label)
{
    if (g_strcmp0(set->format, "CSV") == 0)
        note_lookalikes(report, set, label);
    if (set->failed->len) {
        g_autofree char *names = list_names(set->failed);
        report_note(report, "Failed or not measured in %s: %s.", label, names);
    }
    note_failed_runs(report, set, label);
    if (set->unusable_values)
        report_note(report, "Left out of %s: %u empty, NaN or infinite value%s.", label,
                    set->unusable_values, plural(set->unusable_values));
    if (set->unit_assumed)
        report_note(report,
                    "%s names no unit, so its values are taken for seconds. To name one, head the "
                    "column like `time (ms)` or add a `unit` column.",
                    label);
}

void document_benchmarks(Report *report, const BenchmarkSet *set, const char *side)
{
    json_ensure_array(report->document, "results");
    for (guint i = 0; i < set->benchmarks->len; i++)
        own_write_benchmark(report->document, set->benchmarks->pdata[i], side);
    for (guint i = 0; i < set->failed->len; i++) {
        json_object *entry = json_append_object(report->document, "failed");
        json_set_text(entry, "name", set->failed->pdata[i]);
        if (side)
            json_set_text(entry, "side", side);
    }
}
