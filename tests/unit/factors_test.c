#include "study/covering.h"
#include "study/factors.h"
#include "support/world.h"

/* Settings are written as one digit for each factor; in a pattern, '.' is any value. */
typedef struct {
    const char *sizes;
    const char *slow[3]; /* NEW takes 6% longer under each of these patterns */
    const char *both;    /* both sides take twice as long */
    const char *broken;
    bool between_sides;
    double noise; /* beyond the usual */
} Truth;

static bool matches(const char *pattern, const char *values)
{
    for (guint i = 0; pattern && pattern[i]; i++)
        if (pattern[i] != '.' && pattern[i] != values[i])
            return false;
    return pattern;
}

static double truth_seconds(const World *world, const char *id)
{
    const Truth *truth = world->data;
    double seconds = matches(truth->broken, id + 1) ? 0
                     : matches(truth->both, id + 1) ? 0.04
                                                    : 0.02;
    for (guint i = 0; i < G_N_ELEMENTS(truth->slow); i++)
        if ((*id == 'n' || truth->between_sides) && matches(truth->slow[i], id + 1))
            seconds *= 1.06;
    return seconds;
}

static char *digits_of(const Truth *truth, const guint8 *values)
{
    char *digits = g_strdup(truth->sizes);
    for (guint i = 0; digits[i]; i++)
        digits[i] = '0' + (values ? values[i] : 0);
    return digits;
}

static char *name_side(void *data, const guint8 *values, guint side)
{
    const Truth *truth = data;
    g_autofree char *digits = digits_of(truth, truth->between_sides && !side ? NULL : values);
    return g_strconcat(side && !truth->between_sides ? "n" : "o", digits, NULL);
}

/* The confirmed sets, smallest first. A doubtful one ends with "?". */
static char *search_once(const Truth *truth, guint seed, guint *builds)
{
    g_auto(World) world = {truth_seconds, truth, .noise = 0.01 + truth->noise};
    world_open(&world, seed);
    guint sizes[64], count = strlen(truth->sizes);
    for (guint i = 0; i < count; i++)
        sizes[i] = truth->sizes[i] - '0';
    g_autoptr(FactorSearch) search = factor_search_new(
        world.trials, (Design){count, sizes, name_side, (Truth *)truth, truth->between_sides});
    g_assert_true(factor_search_run(search, NULL));
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < search->confirmed->len; i++) {
        const Setting *set = search->confirmed->pdata[i];
        g_autofree char *digits = digits_of(truth, set->values);
        g_string_append_printf(text, "%s%s%s", i ? " " : "", digits, set->doubtful ? "?" : "");
    }
    *builds = world.trials->builds;
    g_test_message("seed %u: '%s' after %u builds and %u pairs", seed, text->str, *builds,
                   world.trials->pairs);
    return g_string_free(text, false);
}

/* At least 17 of 20 seeds must give exactly `expected`. Returns the mean number of builds. */
static double expect_sets(Truth truth, const char *expected)
{
    guint right = 0, all_builds = 0;
    for (guint seed = 1; seed <= 20; seed++) {
        guint builds;
        g_autofree char *outcome = search_once(&truth, seed, &builds);
        right += g_str_equal(outcome, expected);
        all_builds += builds;
    }
    g_assert_cmpuint(right, >=, 17);
    return all_builds / 20.0;
}

static void test_full_design(void)
{
    g_assert_cmpfloat(expect_sets((Truth){"222", {"11."}, "..1"}, "110"), ==, 2 * 8);
    expect_sets((Truth){"32", {"1."}}, "10");
}

static void test_two_of_six(void)
{
    g_assert_cmpfloat(expect_sets((Truth){"222222", {".1..1."}, "1....."}, "010010"), <, 32);
}

static void test_many_factors_take_few_builds(void)
{
    Truth truth = {"222222222222222222222222", {"...1.............1......"}};
    g_assert_cmpfloat(expect_sets(truth, "000100000000000001000000"), <, 50);
}

static void test_smallest_set_comes_first(void)
{
    expect_sets((Truth){"222222", {"...111", "1....."}}, "100000 000111");
}

static void test_no_factor_is_needed(void)
{
    expect_sets((Truth){"222222", {"......"}}, "000000");
}

static void test_nothing_is_invented(void)
{
    expect_sets((Truth){"222222", {0}, ".1...."}, "");
    expect_sets((Truth){"222", {0}, ".1."}, "");
}

static void test_a_factor_that_hides_it(void)
{
    expect_sets((Truth){"222222", {"1.1..0"}}, "101000");
    expect_sets((Truth){"33322", {"11..."}}, "11000");
}

static void test_clashing_values(void)
{
    expect_sets((Truth){"222222", {"11...."}, .broken = "....11"}, "110000");
}

static void test_flags_that_add_up(void)
{
    expect_sets((Truth){"222222222222", {"..1.........", "........1..."}, .between_sides = true},
                "001000001000");
}

/* Each run varies by twice the slowdown, so short tests of smaller sets find nothing. */
static void test_noise_makes_no_factor_needed(void)
{
    Truth truth = {"222222", {".1..1."}, .noise = 0.08};
    guint right = 0, wrong = 0, builds;
    for (guint seed = 1; seed <= 12; seed++) {
        g_autofree char *outcome = search_once(&truth, seed, &builds);
        if (g_str_equal(outcome, "010010"))
            right++;
        else
            wrong += *outcome && !strchr(outcome, '?');
    }
    g_assert_cmpuint(wrong, <=, 1);
    g_assert_cmpuint(right, >=, 8);
}

static void test_rows_hold_every_pair(void)
{
    g_autoptr(gsl_rng) rng = random_new(1);
    for (guint round = 0; round < 50; round++) {
        guint sizes[8], count = 2 + gsl_rng_uniform_int(rng, 7);
        for (guint i = 0; i < count; i++)
            sizes[i] = 2 + gsl_rng_uniform_int(rng, 3);
        g_autoptr(GPtrArray) rows = covering_pairs(sizes, count);
        for (guint a = 0; a < count; a++) {
            for (guint b = a + 1; b < count; b++) {
                guint seen = 0;
                for (guint i = 0; i < rows->len; i++)
                    seen |= 1U << (((guint8 *)rows->pdata[i])[a] * sizes[b] +
                                   ((guint8 *)rows->pdata[i])[b]);
                g_assert_cmphex(seen, ==, (1U << sizes[a] * sizes[b]) - 1);
            }
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/factors/full-design", test_full_design);
    g_test_add_func("/factors/two-of-six", test_two_of_six);
    g_test_add_func("/factors/many-factors-take-few-builds", test_many_factors_take_few_builds);
    g_test_add_func("/factors/smallest-set-comes-first", test_smallest_set_comes_first);
    g_test_add_func("/factors/no-factor-is-needed", test_no_factor_is_needed);
    g_test_add_func("/factors/nothing-is-invented", test_nothing_is_invented);
    g_test_add_func("/factors/a-factor-that-hides-it", test_a_factor_that_hides_it);
    g_test_add_func("/factors/clashing-values", test_clashing_values);
    g_test_add_func("/factors/flags-that-add-up", test_flags_that_add_up);
    g_test_add_func("/factors/noise-makes-no-factor-needed", test_noise_makes_no_factor_needed);
    g_test_add_func("/factors/rows-hold-every-pair", test_rows_hold_every_pair);
    return g_test_run();
}
