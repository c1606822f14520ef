#include "base/cursor.h"
#include "base/json.h"
#include "base/units.h"
#include "model/subject.h"
#include "stats/humps.h"
#include "stats/random.h"
#include "stats/sequence.h"
#include <math.h>

static void test_units(void)
{
    g_assert_cmpstr(format_seconds(0.01234).text, ==, "12.3 ms");
    g_assert_cmpstr(format_seconds(0.99996).text, ==, "1.00 s");
    g_assert_cmpstr(format_seconds(-2.5e-6).text, ==, "-2.50 µs");
    g_assert_cmpstr(format_seconds(NAN).text, ==, "unavailable");
    g_assert_cmpstr(format_bytes(4.5 * 1024 * 1024).text, ==, "4.50 MiB");
    g_assert_cmpstr(format_count(812).text, ==, "812");
    g_assert_cmpstr(format_change(1.051).text, ==, "+5.1%");
    g_assert_cmpstr(format_change(0.99999).text, ==, "0.0%");
    g_assert_cmpstr(format_change(2.5).text, ==, "2.50×");
    g_assert_cmpfloat(unit_seconds("MS"), ==, 1e-3);
    g_assert_true(isnan(unit_seconds("fortnight")));
}

static void test_cursor_stops_at_the_end(void)
{
    Cursor cursor = cursor_over("\1\2ab\0c", 6);
    g_assert_cmpuint(cursor_u16(&cursor), ==, 0x201);
    g_assert_cmpstr(cursor_string(&cursor), ==, "ab");
    g_assert_false(cursor.overrun);
    g_assert_cmpstr(cursor_string(&cursor), ==, "");
    g_assert_true(cursor.overrun);
    g_assert_cmpuint(cursor_u8(&cursor), ==, 0);
}

static void test_json_errors_have_a_position(void)
{
    const char text[] = "{\"a\": 1,\n  ?}";
    g_autoptr(GError) error = NULL;
    g_assert_null(json_parse(text, strlen(text), "f.json", &error));
    g_assert_true(g_str_has_prefix(error->message, "f.json:2:3: "));
}

static bool needs_shell(const char *command)
{
    g_autoptr(GPtrArray) recipes = recipes_new();
    g_ptr_array_add(recipes, recipe_new(command));
    return recipes_need_shell(recipes);
}

static void test_shell_syntax(void)
{
    const char *with[] = {"a | b", "a >f", "a \"$X\"", "ls *.c", "A=1 b",
                          "cd x",  "a; b", "~/a",      "a `b`"};
    const char *without[] = {"a b", "a '|' \"*\"", "a \\$X", "a --b=c", "./cd", "node -e 'f(1)'"};
    for (size_t i = 0; i < G_N_ELEMENTS(with); i++)
        g_assert_true(needs_shell(with[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(without); i++)
        g_assert_false(needs_shell(without[i]));
}

static double share_with_humps(double gap, double tail)
{
    g_autoptr(gsl_rng) rng = random_new(1);
    int found = 0;
    for (int trial = 0; trial < 200; trial++) {
        double values[45];
        for (int i = 0; i < 45; i++)
            values[i] = 1 + gsl_ran_gaussian(rng, 0.03) + tail * gsl_ran_exponential(rng, 1) +
                        gap * (gsl_rng_uniform(rng) < 0.35);
        Humps humps;
        found += humps_find(values, 45, &humps);
    }
    return found / 200.0;
}

static void test_humps(void)
{
    g_assert_cmpfloat(share_with_humps(0.3, 0), >=, 0.95);
    g_assert_cmpfloat(share_with_humps(0, 0), <=, 0.02);
    g_assert_cmpfloat(share_with_humps(0, 0.2), <=, 0.02);
}

/* The promise of a confidence sequence: looked at after every value, it still rarely misses. */
static void test_sequences_hold_at_every_look(void)
{
    enum { TRIALS = 300, LENGTH = 60 };
    g_autoptr(gsl_rng) rng = random_new(1);
    int mean_misses = 0, centre_misses = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double normal[LENGTH], wild[LENGTH];
        bool mean_missed = false, centre_missed = false;
        for (int count = 1; count <= LENGTH; count++) {
            normal[count - 1] = gsl_ran_gaussian(rng, 1);
            wild[count - 1] = gsl_ran_cauchy(rng, count / 10 % 2 ? 1 : 5);
            Interval mean = sequence_mean(normal, count, 0.05);
            Interval centre = sequence_centre(wild, count, 0.05);
            mean_missed |= mean.low > 0 || mean.high < 0;
            centre_missed |= centre.low > 0 || centre.high < 0;
        }
        mean_misses += mean_missed;
        centre_misses += centre_missed;
    }
    g_assert_cmpint(mean_misses, <=, 0.05 * TRIALS);
    g_assert_cmpint(centre_misses, <=, 0.05 * TRIALS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/base/units", test_units);
    g_test_add_func("/base/cursor", test_cursor_stops_at_the_end);
    g_test_add_func("/base/json", test_json_errors_have_a_position);
    g_test_add_func("/model/shell-syntax", test_shell_syntax);
    g_test_add_func("/stats/humps", test_humps);
    g_test_add_func("/stats/sequences", test_sequences_hold_at_every_look);
    return g_test_run();
}
