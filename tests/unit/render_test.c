/* Users' text stays text, and numbers stay numbers, in the renderers other than the page's. */
#include "report/render.h"
#include "report/stored.h"
#include "support/gallery.h"
#include <math.h>

static void render_screen(const Report *report, GString *out)
{
    render_terminal(report, 0, (TerminalStyle){.width = 200}, out);
}

static void assert_holds(const Report *report, Renderer *render, const char *part)
{
    g_autoptr(GString) out = g_string_new(NULL);
    render(report, out);
    if (!strstr(out->str, part))
        g_error("no '%s' in:\n%s", part, out->str);
}

static void assert_backticks_are_kept(const Report *report)
{
    assert_holds(report, render_screen, "`echo `date`` failed");
    assert_holds(report, render_screen, "a `b`  echo `date`\n");
    assert_holds(report, render_csv, "a `b`,echo `date`\n");
    assert_holds(report, render_html, "<code>echo `date`</code> failed");
    assert_holds(report, render_html, "in <code>List`1.Add</code> and <code>f</code>");
    assert_holds(report, render_markdown, "| a \\`b\\` | `` echo `date` `` |");
    assert_holds(report, render_asciidoc, "``echo &#96;date&#96;`` failed");
    assert_holds(report, render_orgmode, "| a `b` | =echo `date`= |");
}

static void test_backticks(void)
{
    g_autoptr(Report) report = report_new();
    report_note(report, "`%s` failed", "echo `date`");
    report_text(report, "The time is %s.", "in `List`1.Add` and `f`");
    Table *table = report_table(report, "ll", "name", "command");
    table_cell(table, TONE_PLAIN, "%s", "a `b`");
    table_cell(table, TONE_PLAIN, "`%s`", "echo `date`");
    assert_backticks_are_kept(report);
    assert_holds(report, render_json, "\"`echo `date`` failed\"");

    g_autoptr(Report) saved = report_new();
    g_autoptr(json_object) blocks = blocks_to_json(report);
    blocks_from_json(saved, blocks);
    assert_backticks_are_kept(saved);
}

static void test_markup_is_not_obeyed(void)
{
    g_autoptr(Report) report = report_new();
    report_text(report, "%s is slower", "./new");
    report_text(report, "`%s` is slower", "cargo run -- 'x'");
    table_cell(report_table(report, "l", "command"), TONE_PLAIN, "`%s`", "grep a\\|<b>");
    assert_holds(report, render_asciidoc, "&#46;/new");
    assert_holds(report, render_asciidoc, "run &#45;- &#39;x&#39;");
    assert_holds(report, render_markdown, "| grep a\\\\\\|\\<b\\> |");
}

static void test_no_control_character_gets_through(void)
{
    const char *name = "a\033]0;b\a\r\b\xc2\x9b\xe2\x80\xae\xff";
    Renderer *const renderers[] = {render_screen,  render_markdown, render_asciidoc,
                                   render_orgmode, render_html,     render_junit};
    g_autoptr(Report) report = gallery_report(name);
    report->include = ~0U;
    json_set_text(json_append_object(report->document, "errors"), "name", name);
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++) {
        g_autoptr(GString) out = g_string_new(NULL);
        renderers[i](report, out);
        g_assert_true(g_utf8_validate(out->str, -1, NULL));
        g_assert_null(strpbrk(out->str, "\033\a\r\b"));
        g_assert_null(strstr(out->str, "\xc2\x9b"));
        g_assert_null(strstr(out->str, "\xe2\x80\xae"));
    }
}

static void test_numbers_as_written(void)
{
    const double values[] = {0, 1, -2.5, 0.001, 0.1 + 0.2, 1e13, 1e-12, 1e-13, 1e300, NAN};
    g_autoptr(GArray) array = g_array_new(false, false, sizeof(double));
    g_array_append_vals(array, values, G_N_ELEMENTS(values));
    g_autoptr(json_object) json = json_numbers_for_export(array);
    g_autofree char *text = json_format(json);
    g_assert_cmpstr(text, ==,
                    "[0.0, 1.0, -2.5, 0.001, 0.3, 10000000000000.0, 0.000000000001, 1e-13, 1e+300, "
                    "null]\n");
}

static double written_and_read(double value)
{
    g_autoptr(json_object) json = json_number(value);
    return g_ascii_strtod(json_object_to_json_string(json), NULL);
}

static void test_numbers_survive(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 20000; i++) {
        double power = pow(10, g_rand_int_range(random, -16, 17));
        double value = i % 4 ? power * g_rand_double_range(random, -1, 1)
                             : nextafter(power, i % 8 ? 0 : INFINITY);
        g_assert_cmpfloat_with_epsilon(written_and_read(value) / value, 1, 1e-14);
        char text[32];
        g_snprintf(text, sizeof text, "%.*g", 1 + i % 14, value);
        double short_value = g_ascii_strtod(text, NULL);
        g_assert_cmpfloat(written_and_read(short_value), ==, short_value);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/render/backticks", test_backticks);
    g_test_add_func("/render/markup", test_markup_is_not_obeyed);
    g_test_add_func("/render/controls", test_no_control_character_gets_through);
    g_test_add_func("/render/numbers", test_numbers_as_written);
    g_test_add_func("/render/numbers-survive", test_numbers_survive);
    return g_test_run();
}
