#include "import/iterations.h"

/* Such as "a=1 2;b=3", in milliseconds; or the error. */
static char *parsed(const char *text, IterationFormat format, double wall_s)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) laps = iterations_parse(text, strlen(text), &format, wall_s, &error);
    GString *out = g_string_new(laps ? "" : error->message);
    for (guint l = 0; laps && l < laps->len; l++) {
        const Lap *lap = laps->pdata[l];
        g_string_append_printf(out, "%s%s=", l ? ";" : "", lap->label);
        for (guint i = 0; i < lap->seconds->len; i++)
            g_string_append_printf(out, "%s%g", i ? " " : "",
                                   1e3 * g_array_index(lap->seconds, double, i));
    }
    return g_string_free(out, false);
}

static const char jmh[] = "# Warmup: 1 iterations, 500 ms each\n"
                          "# Measurement: 1 iterations, 2 s each\n"
                          "# Benchmark: org.shop.Carts.total\n"
                          "# Parameters: (size = 10)\n\n"
                          "# Fork: 1 of 2\n"
                          "# Warmup Iteration   1: 250,000 ops/s\n"
                          "Iteration   1: 500.000 ops/s\n"
                          "# Fork: 2 of 2\n"
                          "# Warmup Iteration   1: 3.5 ±(99.9%) 0.1 ms/op\n"
                          "Iteration   1: 1500.000 us/op\n"
                          "                 ·gc.alloc.rate: 0.001 MB/sec\n";

static const char benchmarkdotnet[] =
    "// Benchmark: Carts.Total: DefaultJob\r\n"
    "// Launch: 1 / 1\r\n"
    "OverheadJitting  1: 1 op, 200.00 ns, 200.0000 ns/op\r\n"
    "WorkloadJitting  1: 1 op, 9000000.00 ns, 9.0000 ms/op\r\n"
    "WorkloadWarmup   1: 16 op, 32000000.00 ns, 2.0000 ms/op\r\n"
    "WorkloadActual   1: 16 op, 8000000.00 ns, 500.0000 μs/op\r\n"
    "WorkloadResult   1: 16 op, 7900000.00 ns, 493.7500 μs/op\r\n";

static void test_lines(void)
{
    static const struct {
        const char *text, *expected;
        IterationFormat format;
        double wall_s;
    } cases[] = {
        {"ready\n12.3 ms\r\n 4us\n\n1.5e3 ns\n2 s\n.5 µs\n7 apples\n42\ntook 3 ms\n3 MS",
         "=12.3 0.004 0.0015 2000 0.0005 3"},
        {"1 ms\n2.5 ms\n3 ms x\n4 msec\n5 m\n6 ms @\n7 us\n8 us @1\n1.2.3 us\n0x10 us\n",
         "=1 2.5 4 0.007 0.008"},
        {"a b: 1 ms\nc:2 ms @99\na b: 3 ms\nc:4 ms @100\n", "a b=1 3;c=2 4"},
        {"run 1: 5 ms\nrun 2: 6 ms\nrun 3: 7 ms\n", "run=5 6 7"},
        {"run 1: 5 ms\nrun 2: 6 ms\nrun 3: 7 ms\nrun 1: 2 ms\nrun 2: 3 ms\nrun 3: 4 ms\n",
         "run=5 6 7;run=2 3 4"},
        {"run 1: 5 ms\nrun 1: 6 ms\nrun 2: 7 ms\nrun 2: 8 ms\n", "run 1=5 6;run 2=7 8"},
        {"n=1: 5 ms\nn=2: 6 ms\nn=1: 7 ms\nn=2: 8 ms\n", "n=1=5 7;n=2=6 8"},
        {"12,345 ms\n1,5 ms\n1.000,5 ms\n", "=12.345 1.5 1000.5"},
        {"12,345 ms\n1,000.5 ms\n", "=12345 1000.5"},
        {"12,345 ms\n", "=12.345", .wall_s = 1},
        {"12,345 ms\n", "=12345", .wall_s = 13},
        {"12,345 ms\n", "the comma in numbers such as 12,345 may mark"},
        {"3\n4\n", "=3 4", {.unit = "ms"}},
        {"#1 took 3.5ms.\n", "=3.5", {"took (.*)"}},
        {"#1 took 3.5 ms, ok\n", "=3.5", {"took ([0-9.]+)"}},
        {"t=250 s=1\n", "=0.25", {"t=(\\d+)", "us"}},
        {"500 per second\n", "=2", {"^\\d+", "ops/s"}},
        {"ms 4 add\n", "add=4", {"(?<unit>\\w+) (?<time>\\d+) (?<label>\\w+)"}},
        {"t=250\n", "the line `t=250` has no unit", {"t=(\\d+)"}},
        {"t=x 5 ms\n", "--pattern finds no number", {"t=(\\w+)"}},
        {jmh, "Carts.total (size = 10)=4 2;Carts.total (size = 10)=3.5 1.5"},
        {"Iteration   1: 2.0 ms/op\n", "=2", {"JMH"}},
        {"Iteration   1: set up\n2.0 ms/op\nIteration   2: 9 MB/s\n3.0 ms/op\n", "=2 3", {"jmh"}},
        {"Iteration   1: ≈ 10⁻⁷ s/op\n", "JMH gives only the order of magnitude", {"jmh"}},
        {"# Benchmark mode: Throughput, ops/time\n# Benchmark: a.B.c\nIteration   1: 2 ops/ms\n"
         "# Benchmark mode: Sampling time\n# Benchmark: a.B.c\nIteration   1: 3 ms/op\n",
         "B.c=0.5;B.c [Sampling time]=3",
         {"jmh"}},
        {benchmarkdotnet, "Carts.Total: DefaultJob=9 2 0.5"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *result = parsed(cases[i].text, cases[i].format, cases[i].wall_s);
        if (cases[i].expected[0] == '=' || !g_str_has_prefix(result, cases[i].expected))
            g_assert_cmpstr(result, ==, cases[i].expected);
    }
}

static Iteration second_iteration(const char *text)
{
    g_autoptr(GPtrArray) laps =
        iterations_parse(text, strlen(text), &(IterationFormat){0}, 0, NULL);
    return g_array_index(((Lap *)laps->pdata[0])->details, Iteration, 1);
}

static void test_details(void)
{
    g_assert_cmpuint(second_iteration("1 ns @5\n2 ns @9007199254740993\n").end_ns, ==,
                     9007199254740993);
    g_assert_cmpfloat(second_iteration(jmh).span_s, ==, 2);
    g_assert_cmpfloat_with_epsilon(second_iteration(benchmarkdotnet).span_s, 0.032, 1e-9);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/iterations/lines", test_lines);
    g_test_add_func("/iterations/details", test_details);
    return g_test_run();
}
