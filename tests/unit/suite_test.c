#include "study/suite.h"
#include "study/suite_file.h"
#include "support/fixture.h"
#include "support/simulated.h"
#include <math.h>

enum { BENCHMARKS = 40, REGRESSED = 17, GATES = 20 };

/* Heavy tails, a machine whose speed drifts by 10%, and a noisy second in every ten. */
static double noisy_run(const Subject *subject, double now_s, gsl_rng *rng, void *data)
{
    double spread = (fmod(now_s, 10) < 1 ? 0.06 : 0.015) * (subject->label[0] == 'w' ? 20 : 1);
    double factor = g_str_equal(subject->label, "regressed") ? *(double *)data : 1;
    double noise = CLAMP(spread * gsl_ran_tdist(rng, 4), -1, 1);
    return 0.05 * factor * (1 + 0.1 * sin(now_s / 7)) * exp(noise);
}

static Suite *run_suite(bool regressions_only, guint32 seed, double regression, guint wild,
                        double total_time_s)
{
    g_autoptr(Sampler) sampler = sampler_new_simulated(noisy_run, &regression, seed);
    g_autoptr(gsl_rng) rng = random_new(seed + 1000);
    Lab lab = {sampler, rng, policy_default()};
    lab.policy.gate = true;
    Suite *suite = suite_new(total_time_s);
    suite->regressions_only = regressions_only;
    for (guint i = 0; i < BENCHMARKS; i++) {
        g_autofree char *name = g_strdup_printf("benchmark %u", i);
        SuiteEntry *entry = suite_add(suite, name, &lab.policy);
        const char *label = i < wild ? "wild" : "steady";
        g_ptr_array_add(entry->subjects, fixture_subject(label));
        g_ptr_array_add(entry->subjects, fixture_subject(i == REGRESSED ? "regressed" : label));
    }
    suite_run(suite, &lab);
    return suite;
}

static Suite *run_gate(guint32 seed, double regression, guint wild, double total_time_s)
{
    return run_suite(true, seed, regression, wild, total_time_s);
}

static const Comparison *comparison_at(const Suite *suite, guint index)
{
    return ((SuiteEntry *)suite->entries->pdata[index])->comparison;
}

static guint count_slower(const Suite *suite)
{
    guint slower = 0;
    for (guint i = 0; i < suite->card->matches->len; i++)
        slower += scorecard_at(suite->card, i)->verdict.word == VERDICT_SLOWER;
    return slower;
}

static void test_unchanged_suite_passes(void)
{
    guint failed = 0;
    for (guint32 seed = 1; seed <= GATES; seed++) {
        g_autoptr(Suite) suite = run_gate(seed, 1, 0, 600);
        g_assert_cmpuint(suite->card->matches->len, ==, BENCHMARKS);
        g_assert_cmpfloat_with_epsilon(comparison_at(suite, 0)->lab.policy.alpha, 0.05 / 40, 1e-9);
        failed += count_slower(suite) > 0;
    }
    g_test_message("%u of %d gates failed", failed, GATES);
    g_assert_cmpuint(failed, <=, GATES / 20);
}

static void test_one_regression_is_caught(void)
{
    for (guint32 seed = 1; seed <= GATES / 4; seed++) {
        g_autoptr(Suite) suite = run_gate(seed, 1.05, 0, 600);
        g_assert_cmpint(scorecard_at(suite->card, REGRESSED)->verdict.word, ==, VERDICT_SLOWER);
        g_assert_cmpuint(count_slower(suite), ==, 1);
    }
}

static void test_cleared_benchmarks_stop(void)
{
    g_autoptr(Suite) gate = run_suite(true, 1, 1, 0, 1e4), whole = run_suite(false, 1, 1, 0, 1e4);
    g_test_message("%.0f s against %.0f s", gate->elapsed_s, whole->elapsed_s);
    g_assert_cmpfloat(gate->elapsed_s, <, 0.9 * whole->elapsed_s);
    for (guint i = 0; i < whole->card->matches->len; i++)
        g_assert_false(scorecard_at(whole->card, i)->cleared);
}

static void test_a_small_regression_is_not_cleared(void)
{
    for (guint32 seed = 1; seed <= GATES / 4; seed++) {
        g_autoptr(Suite) suite = run_gate(seed, 1.025, 0, 600);
        g_assert_false(scorecard_at(suite->card, REGRESSED)->cleared);
    }
}

static void test_time_goes_to_the_undecided(void)
{
    g_autoptr(Suite) suite = run_gate(1, 2, 1, 600);
    g_assert_cmpuint(dataset_pairs(comparison_at(suite, REGRESSED)->dataset), <, 20);
    g_assert_cmpint(comparison_at(suite, 0)->stop, ==, STOP_TIME);
    g_assert_cmpfloat(comparison_at(suite, 0)->elapsed_s, >,
                      3 * comparison_at(suite, 1)->elapsed_s);
}

static void test_short_budget_favours_the_suspect(void)
{
    /* Shared evenly, this is 11 pairs each, which are too few. */
    for (guint32 seed = 1; seed <= GATES / 2; seed++) {
        g_autoptr(Suite) suite = run_gate(seed, 1.05, 0, 48);
        g_assert_true(suite->out_of_time);
        g_assert_cmpfloat(suite->elapsed_s, <, 49);
        g_assert_cmpint(scorecard_at(suite->card, REGRESSED)->verdict.word, ==, VERDICT_SLOWER);
    }
    g_autoptr(Suite) hurried = run_gate(1, 1, 0, 0);
    for (guint i = 0; i < BENCHMARKS; i++)
        g_assert_cmpuint(scorecard_at(hurried->card, i)->verdict.pairs, >=, 6);
}

static void test_file_is_read_as_typed(void)
{
    g_autoptr(SuiteFile) file = suite_file_parse(
        "# comment\r\n[Suite]\r\nThreshold = 2,5 %\r\n\r\n[ a [1] ]\r\n  run=x 'a\\n' # b=c\r\n"
        "env = A=1\r\nENV = B=2\r\nmax_time = 30 s\r\nharness = Yes",
        "s.ini", NULL);
    const SuiteSection *section = file->benchmarks->pdata[0];
    g_assert_cmpfloat(suite_section_number(file->defaults, "threshold", 0), ==, 2.5);
    g_assert_cmpstr(section->name, ==, "a [1]");
    g_assert_cmpstr(suite_section_get(section, "run"), ==, "x 'a\\n' # b=c");
    g_assert_cmpfloat(suite_section_number(section, "max-time", 0), ==, 30);
    g_assert_true(suite_section_flag(section, "harness"));
    g_autoptr(Recipe) recipe = recipe_new("side");
    suite_section_fill_recipe(section, recipe, true);
    g_assert_cmpstrv(recipe->env, ((const char *[]){"A=1", "B=2", NULL}));
}

static void test_file_faults_give_the_line(void)
{
    static const char *const cases[][2] = {
        {"[a]\nrun = x\n[a]\n", "s.ini:3: each benchmark needs a name of its own"},
        {"[a]\nrun = x\nrun = y\n", "s.ini:3: run is set twice"},
        {"[a]\nrnu = x\n", "s.ini:2: unknown key 'rnu'"},
        {"[a]\nbuild = make\n", "s.ini:2: build belongs under [suite]"},
        {"[a]\nthreshold = much\n", "s.ini:2: threshold must be a number"},
        {"run = x\n", "s.ini:1: a setting needs"},
        {"[a\n", "s.ini:1: a section's name"},
        {"[a]\nrun x\n", "s.ini:2: expected"},
        {"[suite]\n", "s.ini lists no benchmark"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(suite_file_parse(cases[i][0], "s.ini", &error));
        g_test_message("%s", error->message);
        g_assert_true(g_str_has_prefix(error->message, cases[i][1]));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/suite/unchanged-suite-passes", test_unchanged_suite_passes);
    g_test_add_func("/suite/one-regression-is-caught", test_one_regression_is_caught);
    g_test_add_func("/suite/cleared-benchmarks-stop", test_cleared_benchmarks_stop);
    g_test_add_func("/suite/a-small-regression-is-not-cleared",
                    test_a_small_regression_is_not_cleared);
    g_test_add_func("/suite/time-goes-to-the-undecided", test_time_goes_to_the_undecided);
    g_test_add_func("/suite/short-budget-favours-the-suspect",
                    test_short_budget_favours_the_suspect);
    g_test_add_func("/suite/file-is-read-as-typed", test_file_is_read_as_typed);
    g_test_add_func("/suite/file-faults-give-the-line", test_file_faults_give_the_line);
    return g_test_run();
}
