#include "import/import.h"
#include "import/own.h"
#include <math.h>
#include <string.h>

typedef struct {
    const char *file, *name, *metric;
    double mean;
    guint processes, count;
    bool secondary;
} Expected;

static const Expected expected[] = {
    {"hyperfine1.json", "tool -a", "time", 0.2, 3, 3},
    {"hyperfine1.json", "tool -a #2", "time", 0.5, 1, 0},
    {"hyperfine2.json", "fast", "time", 0.5, 2, 2},
    {"hyperfine2.json", "fast", "memory_peak_resident", 6144, 2, 2, true},
    {"hyperfine2.json", "tool --slow", "time", 2, 7, 7},
    {"gbench.json", "BM_Sort/8", "time", 200e-9, 1, 2},
    {"gbench.json", "BM_Sort/8", "cpu time", 100e-9, 1, 2, true},
    {"gbench.json", "BM_Sort/8", "bandwidth", 2e9, 1, 1, true},
    {"gbench.json", "BM_Only", "time", 4e-3, 1, 9},
    {"gbench.json", "BM_Old", "time", 7e-9, 1, 1},
    {"gbench.json", "BM_geometric_mean", "time", 8e-9, 1, 1},
    {"jmh.json", "x.B.get(kind=a, size=8)", "throughput", 4000, 2, 4},
    {"jmh.json", "x.B.get(kind=a, size=8)", "memory", 24, 2, 4, true},
    {"jmh.json", "x.B.put [threads=1]", "time", 2e-6, 1, 1},
    {"jmh.json", "x.B.put [threads=4]", "time", 5e-6, 1, 1},
    {"jmh.json", "x.B.ask", "sampled time", 2.5e-3, 2, 8},
    {"dotnet.json", "N.B.Find [Old]", "time", 15e-9, 2, 2},
    {"dotnet.json", "N.B.Find [Old]", "memory", 48, 1, 1, true},
    {"dotnet.json", "N.B.Find [Runtime=New]", "time", 9e-9, 1, 12},
    {"julia.json", "array/sum", "time", 20e-9, 1, 2},
    {"julia.json", "array/sum", "memory", 16, 1, 1, true},
    {"julia.json", "array/sum", "allocations", 1, 1, 1, true},
    {"julia.json", "guess", "time", 5e-3, 1, 1},
    {"pkgbenchmark.json", "f", "time", 5e-9, 1, 2},
    {"lnt1.json", "dir/a.c", "time", 2, 2, 2},
    {"lnt1.json", "dir/a.c", "compile time", 0.5, 1, 1, true},
    {"lnt2.json", "a", "time", 1.5, 2, 2},
    {"lnt2.json", "a", "code size", 900, 1, 1, true},
    {"lnt2.json", "b", "score", 70, 1, 1},
    {"pytest.json", "t.py::test_a", "time", 0.002, 1, 400},
    {"pytest.json", "t.py::test_b", "time", 0.5, 1, 2},
    {"pyperf.json", "shared", "time", 2.5, 2, 4},
    {"pyperf.json", "heap", "memory", 2048, 1, 1},
    {"criterion.json", "benchmark", "time", 200e-9, 1, 2},
    {"custom.json", "frames", "throughput", 60, 1, 1},
    {"custom.json", "load", "time", 0.012, 1, 1},
    {"go.txt", "example/a.BenchmarkGet-8", "time", 30e-9, 2, 3},
    {"go.txt", "example/a.BenchmarkGet-8", "bandwidth", 5e6, 1, 2, true},
    {"go.txt", "example/a.BenchmarkGet-8", "allocations", 2, 1, 2, true},
    {"go.txt", "example/b.BenchmarkGet-8", "time", 1.5e-3, 1, 1},
    {"go.txt", "BenchmarkSize", "text-bytes", 300, 1, 1},
    {"runs.csv", "sort [size=10]", "time", 3e-6, 2, 3},
    {"runs.csv", "sort [size=1000]", "time", 900e-6, 1, 1},
    {"summaries.csv", "tool a", "time", 0.25, 1, 0},
    {"wide.csv", "parse", "time", 3e-3, 2, 2},
    {"wide.csv", "serve", "throughput", 200, 3, 3},
};

static BenchmarkSet *load(const char *file)
{
    /* With ccache, __FILE__ is relative to the build folder. */
    g_autofree char *build =
        g_canonicalize_filename(g_test_get_filename(G_TEST_BUILT, "..", NULL), NULL);
    g_autofree char *folder = g_canonicalize_filename(__FILE__ "/../../data/results", build);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autoptr(GError) error = NULL;
    BenchmarkSet *set = import_path(path, &error);
    g_assert_no_error(error);
    return set;
}

static void check(const BenchmarkSet *set, const Expected *row)
{
    g_test_message("%s: %s, %s", row->file, row->name, row->metric);
    const Benchmark *benchmark = benchmark_set_find(set, row->name, row->metric);
    g_assert_nonnull(benchmark);
    g_assert_cmpfloat_with_epsilon(benchmark->summary.mean / row->mean, 1, 1e-12);
    g_assert_cmpuint(benchmark_processes(benchmark), ==, row->processes);
    g_assert_cmpuint(benchmark->summary.count, ==, row->count);
    g_assert_cmpint(benchmark->secondary, ==, row->secondary);
    guint listed = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        listed += g_str_equal(expected[i].file, row->file);
    g_assert_cmpuint(set->benchmarks->len, ==, listed);
}

static void test_every_format(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autoptr(BenchmarkSet) set = load(expected[i].file);
        check(set, &expected[i]);
    }
}

static void test_our_export_reads_back(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autoptr(BenchmarkSet) set = load(expected[i].file);
        g_autoptr(json_object) document = json_object_new_object();
        json_set_integer(document, "schema", 1);
        for (guint k = 0; k < set->benchmarks->len; k++)
            own_write_benchmark(document, set->benchmarks->pdata[k], NULL);
        g_autofree char *text = json_format(document);
        g_autoptr(BenchmarkSet) again = import_text(text, strlen(text), "again", NULL);
        g_assert_nonnull(again);
        check(again, &expected[i]);
    }
}

static void test_failed_benchmarks_are_listed(void)
{
    static const char *const cases[][2] = {{"gbench.json", "BM_Broken"},
                                           {"dotnet.json", "N.B.Crash"},
                                           {"lnt1.json", "dir/b"},
                                           {"go.txt", "BenchmarkBad-8"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(BenchmarkSet) set = load(cases[i][0]);
        g_assert_cmpuint(set->failed->len, ==, 1);
        g_assert_cmpstr(set->failed->pdata[0], ==, cases[i][1]);
    }
}

static void test_series_keep_the_warm_up(void)
{
    g_autoptr(BenchmarkSet) set = load("pyperf.json");
    g_autoptr(GArray) first = benchmark_series(set->benchmarks->pdata[0], 0);
    g_assert_cmpmem(first->data, first->len * sizeof(double), ((double[]){7, 1, 2}),
                    3 * sizeof(double));
}

static void test_units(void)
{
    static const struct {
        const char *unit, *metric;
        double scale;
        bool higher_is_better, undirected;
    } cases[] = {
        {"µs/op", "time", 1e-6},
        {"ns/iter", "time", 1e-9},
        {"Seconds", "time", 1},
        {"user-ns/op", "user-ns/op", 1e-9},
        {"ops/min", "throughput", 1.0 / 60, true},
        {"iter/sec", "throughput", 1, true},
        {"MiB/s", "bandwidth", 1 << 20, true},
        {"rows/ms", "rows/s", 1000, true},
        {"B/op", "memory", 1},
        {"widgets", "widgets", 1, false, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Measure measure = measure_from_unit(cases[i].unit);
        g_assert_cmpstr(measure.metric, ==, cases[i].metric);
        g_assert_cmpfloat_with_epsilon(measure.scale / cases[i].scale, 1, 1e-12);
        g_assert_cmpint(measure.higher_is_better, ==, cases[i].higher_is_better);
        g_assert_cmpint(measure.undirected, ==, cases[i].undirected);
    }
}

static void test_json_among_other_output(void)
{
    const char *text =
        "[INFO] starting\n{\"results\": [{\"command\": \"a\", \"times\": [2]}]}\nbye";
    g_autoptr(BenchmarkSet) set = import_text(text, strlen(text), "f", NULL);
    g_assert_cmpfloat(benchmark_set_find(set, "a", "time")->summary.mean, ==, 2);
}

static BenchmarkSet *set_from(const char *text)
{
    g_autoptr(GError) error = NULL;
    BenchmarkSet *set = import_text(text, strlen(text), "f", &error);
    g_assert_no_error(error);
    return set;
}

static void test_bare_words_and_escapes(void)
{
    g_autoptr(BenchmarkSet) set =
        set_from("{\"x\": [-Infinity,nan], \"r\\u0065sults\": [{\"command\": \"NaN \\\"inf\\\" "
                 "\\u00e9\\\\\","
                 " \"none\": null, \"times\": [NaN, 2,Infinity,4.5e-01, -nan]}]}");
    const Benchmark *benchmark = benchmark_set_find(set, "NaN \"inf\" \u00e9\\", "time");
    g_assert_cmpfloat(benchmark->summary.mean, ==, 1.225);
    g_assert_cmpuint(set->unusable_values, ==, 3);
}

static void test_go_lines_cut_by_output(void)
{
    g_autoptr(BenchmarkSet) set = set_from(
        "goos: linux\nBenchmarkA-8 \tloading\nrowCount: 1\n    100\t 30 ns/op\n"
        "BenchmarkA-8 \tloading\nrowCount: 2\n    100\t 50 ns/op\nBenchmarkB-8 1 7 ns/op\n");
    g_assert_cmpuint(set->benchmarks->len, ==, 2);
    g_assert_cmpfloat_with_epsilon(benchmark_set_find(set, "BenchmarkA-8", "time")->summary.mean,
                                   40e-9, 1e-15);
}

static void test_large_go_file(void)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 120000; i++)
        g_string_append_printf(text, "BenchmarkN%d 1000000 %d sec/op\n", i / 60000, i % 3);
    g_autoptr(BenchmarkSet) set = set_from(text->str);
    Summary summary = benchmark_set_find(set, "BenchmarkN1", "time")->summary;
    g_assert_cmpuint(summary.count, ==, 60000);
    g_assert_cmpfloat(summary.mean, ==, 1);
}

static void test_a_failed_lnt_test_has_no_time(void)
{
    g_autoptr(BenchmarkSet) set =
        set_from("{\"run\": {\"llvm_project_revision\": \"42\"}, \"tests\": [{\"name\": \"a\", "
                 "\"execution_time\": 9},"
                 "{\"name\": \"b\", \"execution_time\": [9, 0.1], \"execution_status\": [0, 1]}]}");
    g_assert_cmpuint(set->benchmarks->len, ==, 1);
    g_assert_cmpstr(set->failed->pdata[0], ==, "b");
    g_assert_cmpstr(set->commit, ==, "42");
}

static void test_harnesses_own_tables(void)
{
    g_autoptr(BenchmarkSet) google =
        set_from("name,iterations,real_time,time_unit,error_occurred\n"
                 "a,9,12,ns,\na,9,14,ns,\na_stddev,2,1,ns,\na_cv,2,0.1,,\n");
    g_assert_cmpuint(google->benchmarks->len, ==, 1);
    g_autoptr(BenchmarkSet) jmh =
        set_from("Benchmark,Mode,Threads,Samples,Score,Unit\n"
                 "a,avgt,1,5,8,ms/op\na:gc.alloc.rate,avgt,1,5,90,MB/sec\n");
    g_assert_cmpuint(jmh->benchmarks->len, ==, 1);
    g_autoptr(BenchmarkSet) dotnet = set_from("Method;Job;N;Mean\na;j;10;2 ns\na;j;1000;9 ns\n");
    g_assert_cmpuint(benchmark_set_find(dotnet, "a [n=1000]", "time")->summary.count, ==, 0);
}

static void test_faults_give_a_position(void)
{
#define FIRST "{\"results\": [{\"command\": \"a\", \"times\": [1]},\n"
    static const char *const cases[][2] = {
        {FIRST " {\"command\": \"b\" \"times\": [1]}]}", "f:2:19: invalid JSON"},
        {FIRST " {\"command\": \"b\", \"times\": [1", "f:2:"},
        {FIRST " {\"command\": \"b\", \"times\": [1, \"x\"]}]}", "f: .results[1]: \"times\" holds"},
        {FIRST " {\"times\": [1]}]}", "f: .results[1]: \"command\" is missing"},
        {FIRST " {\"command\": \"b\", \"times\": [-1]}]}", "f: \"b\" has a negative time"},
        {"{\"benchmarks\": [{\"name\": \"a\", \"real_time\": 1, \"time_unit\": \"eons\"}]}",
         "f: .benchmarks[0]: \"eons\" is not a unit of time"},
        {"{\"iters\": [1, 2], \"times\": [1]}", "f: there are 2 \"iters\" but 1"},
        {"{\"schema\": 2, \"results\": []}", "f: a later version"},
        {"{\"a\": \"\\n\\n\",\n\"b\": NaN, ?}", "f:2:11: invalid JSON"},
        {"{\"Time\":\"2024\",\"Action\":\"run\"}\n", "f: this is the output of `go test -json`"},
        {"{\"hello\": 1}", "f: this JSON is not a result"},
        {"BenchmarkA 1 5 ns/op\nBenchmarkB 1 5,5 ns/op\n", "f:2: after a benchmark's name"},
        {"window.BENCHMARK_DATA = {}", "f: this is github-action-benchmark's"},
        {"commit,name,value\nabc,a,1\n", "f: this table has commits"},
        {"name,time\na,1\n,2\n", "f:3: this row has no name"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(import_text(cases[i][0], strlen(cases[i][0]), "f", &error));
        g_test_message("%s", error->message);
        g_assert_true(g_str_has_prefix(error->message, cases[i][1]));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/import/every-format", test_every_format);
    g_test_add_func("/import/our-export-reads-back", test_our_export_reads_back);
    g_test_add_func("/import/failed-benchmarks-are-listed", test_failed_benchmarks_are_listed);
    g_test_add_func("/import/series-keep-the-warm-up", test_series_keep_the_warm_up);
    g_test_add_func("/import/units", test_units);
    g_test_add_func("/import/json-among-other-output", test_json_among_other_output);
    g_test_add_func("/import/bare-words-and-escapes", test_bare_words_and_escapes);
    g_test_add_func("/import/go-lines-cut-by-output", test_go_lines_cut_by_output);
    g_test_add_func("/import/large-go-file", test_large_go_file);
    g_test_add_func("/import/a-failed-lnt-test-has-no-time", test_a_failed_lnt_test_has_no_time);
    g_test_add_func("/import/harnesses-own-tables", test_harnesses_own_tables);
    g_test_add_func("/import/faults-give-a-position", test_faults_give_a_position);
    return g_test_run();
}
