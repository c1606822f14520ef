#include "report/render.h"
#include "support/gallery.h"
#include <math.h>

#define HOSTILE "<script>x</script>\"'><img src=x onerror=y>&amp;\033[31m\xff"
#define EVERYTHING (INCLUDE_SOURCE | INCLUDE_DISASSEMBLY | INCLUDE_OUTPUT)

static char *page_of(const Report *report)
{
    GString *page = g_string_new(NULL);
    render_html(report, page);
    return g_string_free(page, false);
}

static char *gallery_page(const char *name, unsigned include)
{
    g_autoptr(Report) report = gallery_report(name);
    report->include = include;
    return page_of(report);
}

static void test_names_stay_text(void)
{
    g_autofree char *page = gallery_page(HOSTILE, EVERYTHING);
    g_assert_true(g_utf8_validate(page, -1, NULL));
    const char *const forbidden[] = {"<script", "<img", "\"'>", "\033", ">&amp;\xef"};
    for (guint i = 0; i < G_N_ELEMENTS(forbidden); i++)
        g_assert_null(strstr(page, forbidden[i]));
    g_assert_nonnull(strstr(page, "&lt;script&gt;x&lt;/script&gt;"));
}

static void test_only_what_was_included(void)
{
    g_autofree char *bare = gallery_page("NEW", 0);
    g_assert_null(strstr(bare, "idiv"));
    g_assert_null(strstr(bare, "the program printed"));
    g_assert_nonnull(strstr(bare, "--include disassembly"));
    g_autofree char *code = gallery_page("NEW", INCLUDE_DISASSEMBLY);
    g_assert_nonnull(strstr(code, "idiv"));
    g_assert_null(strstr(code, "secret"));
    g_autofree char *all = gallery_page("NEW", EVERYTHING);
    g_assert_nonnull(strstr(all, "secret"));
    g_assert_nonnull(strstr(all, "the program printed"));
    g_assert_null(strstr(all, "--include"));
}

static void add_drawings(Report *report, const double *values, guint count, Unit unit)
{
    distribution_add(report_distribution(report, unit), "sample", values, count);
    for (TraceStyle style = TRACE_LINE; style <= TRACE_BARS; style++) {
        Chart *chart = report_chart(report, "chart", "x", unit);
        Trace *trace = chart_trace(chart, "trace", style);
        for (guint i = 0; i < count; i++) {
            trace_add(trace, (Point){values[count - 1 - i], values[i], values[0], values[i]});
            chart_mark(chart, values[i], "mark");
        }
    }
    Flame *root = report_flame(report);
    for (guint i = 0; i < count; i++)
        root->seconds[i % 2] = flame_child(root, "callee")->seconds[i % 2] = values[i];
}

static void test_odd_numbers_give_finite_drawings(void)
{
    const double odd[] = {0, 1, -1, 1 + 1e-15, 5e-324, 1e308, -1e308, NAN, INFINITY};
    g_autoptr(GRegex) broken = g_regex_new(
        " (d|c?x|c?y|width|height|style|viewBox)=\"[^\"]*(nan|inf)", G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(odd); i++)
        for (guint j = 0; j < G_N_ELEMENTS(odd); j++) {
            g_autoptr(Report) report = report_new();
            for (guint count = 0; count <= 2; count++)
                add_drawings(report, (double[]){odd[i], odd[j]}, count, (i + count) % 4);
            g_autofree char *page = page_of(report);
            g_assert_false(g_regex_match(broken, page, 0, NULL));
        }
}

static void test_long_series_stay_small(void)
{
    g_autoptr(Report) report = report_new();
    Chart *chart = report_chart(report, "long", "x", UNIT_SECONDS);
    Trace *line = chart_trace(chart, "line", TRACE_LINE);
    Trace *dots = chart_trace(chart, "dots", TRACE_POINTS);
    for (guint i = 0; i < 100000; i++) {
        trace_add(line, (Point){i, i == 54321 ? 2 : 1 + i % 7 / 100.0});
        trace_add(dots, (Point){i, 1 + i % 5 / 100.0});
    }
    g_autofree char *page = page_of(report);
    g_assert_cmpuint(strlen(page), <, 100000);
    g_assert_nonnull(strstr(page, "V20.8")); /* the one spike, near the top */
}

/* With a file's name, writes the gallery there for the browser test. */
int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    if (argc == 3) {
        g_autofree char *page = gallery_page(argv[2], EVERYTHING);
        return !g_file_set_contents(argv[1], page, -1, NULL);
    }
    g_test_add_func("/html/names", test_names_stay_text);
    g_test_add_func("/html/include", test_only_what_was_included);
    g_test_add_func("/html/odd-numbers", test_odd_numbers_give_finite_drawings);
    g_test_add_func("/html/long", test_long_series_stay_small);
    return g_test_run();
}
