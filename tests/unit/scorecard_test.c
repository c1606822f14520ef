#include "import/import.h"
#include "stats/random.h"
#include "study/scorecard.h"
#include <math.h>
#include <string.h>

static const double drift = 0.03;

static void judge(Scorecard *card)
{
    Policy policy = policy_default();
    scorecards_judge(&card, 1, &policy, drift);
}

/* The Verdict on the first benchmark of two files. */
static Verdict verdict_of(const char *before_text, const char *after_text)
{
    g_autoptr(BenchmarkSet) before = import_text(before_text, strlen(before_text), "old", NULL);
    g_autoptr(BenchmarkSet) after = import_text(after_text, strlen(after_text), "new", NULL);
    g_autoptr(Scorecard) card = scorecard_match(before, after);
    judge(card);
    Verdict verdict = scorecard_at(card, 0)->verdict;
    g_assert_false(isnan(verdict.ratio) || isnan(verdict.low) || isnan(verdict.high));
    return verdict;
}

#define GO(value) "BenchmarkA 1 " value "\nBenchmarkA 1 " value "\nBenchmarkA 1 " value "\n"

static void test_direction(void)
{
    Verdict time = verdict_of(GO("1 ms/op"), GO("2000 us/op"));
    Verdict rate = verdict_of(GO("1000 ops/s"), GO("0.5 ops/ms"));
    Verdict mixed = verdict_of(GO("1 ms/op"), GO("500 ops/s"));
    Verdict reversed = verdict_of(GO("1000 ops/s"), GO("2 ms/op"));
    const Verdict *all[] = {&time, &rate, &mixed, &reversed};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
        g_assert_cmpint(all[i]->word, ==, VERDICT_SLOWER);
        g_assert_cmpfloat_with_epsilon(all[i]->ratio, 2, 1e-9);
    }
}

static void test_zeros_and_ties(void)
{
    g_assert_cmpint(verdict_of(GO("0 ns/op"), GO("0 ns/op")).word, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(verdict_of(GO("0 ns/op"), GO("1 ns/op")).word, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(verdict_of(GO("0 B/op"), GO("0 B/op")).word, ==, VERDICT_SAME);
    g_assert_cmpint(verdict_of(GO("0 B/op"), GO("16 B/op")).word, ==, VERDICT_SLOWER);
    g_assert_cmpint(verdict_of(GO("16 B/op"), GO("0 B/op")).word, ==, VERDICT_FASTER);
    g_assert_cmpint(verdict_of(GO("100 ns/op"), GO("103 ns/op")).word, ==, VERDICT_INCONCLUSIVE);
}

static void test_geomean_leaves_out_the_unmatched(void)
{
    const char *texts[] = {"name,time\na,1\nb,1\nzero,0\ngone,1000\n",
                           "name,time\nb,8\na,2\nzero,5\nadded,0.001\n"};
    g_autoptr(BenchmarkSet) before = import_text(texts[0], strlen(texts[0]), "old", NULL);
    g_autoptr(BenchmarkSet) after = import_text(texts[1], strlen(texts[1]), "new", NULL);
    g_autoptr(Scorecard) card = scorecard_match(before, after);
    judge(card);
    guint count;
    g_assert_cmpfloat_with_epsilon(scorecard_geomean(card, "time", &count), 4, 1e-9);
    g_assert_cmpuint(count, ==, 2);
    g_assert_cmpstr(((Benchmark *)card->unmatched[0]->pdata[0])->name, ==, "gone");
    g_assert_cmpstr(((Benchmark *)card->unmatched[1]->pdata[0])->name, ==, "added");
}

/* Relative standard deviations at each level. */
typedef struct {
    guint processes, iterations;
    double session, process, iteration;
} Design;

enum { BENCHMARKS = 10 };

static BenchmarkSet *simulate(gsl_rng *rng, const Design *design, double first_factor)
{
    BenchmarkSet *set = benchmark_set_new();
    double session = gsl_ran_gaussian(rng, design->session);
    for (int i = 0; i < BENCHMARKS; i++) {
        Benchmark *benchmark = benchmark_set_add(set, "b", NULL, measure_from_unit("s"));
        for (guint p = 0; p < design->processes; p++) {
            double level = session + gsl_ran_gaussian(rng, design->process);
            for (guint k = 0; k < design->iterations; k++)
                benchmark_add(benchmark, (i ? 1 : first_factor) *
                                             exp(level + gsl_ran_gaussian(rng, design->iteration)));
            benchmark_end_process(benchmark);
        }
    }
    benchmark_set_finish(set);
    return set;
}

/* A t-test on the iterations would raise an alarm in most of these sessions. */
static void test_error_rates(void)
{
    static const Design designs[] = {
        {1, 100, 0.01, 0.015, 0.002}, {1, 5, 0.01, 0.01, 0.03},  {2, 10, 0.01, 0.02, 0.01},
        {5, 5, 0.01, 0.04, 0.01},     {30, 1, 0.01, 0.005, 0.0}, {30, 1, 0.025, 0.08, 0.0},
    };
    enum { TRIALS = 100 };
    g_autoptr(gsl_rng) rng = random_new(1);
    for (size_t d = 0; d < G_N_ELEMENTS(designs); d++) {
        guint alarms = 0, caught = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            g_autoptr(BenchmarkSet) before = simulate(rng, &designs[d], 1);
            g_autoptr(BenchmarkSet) after = simulate(rng, &designs[d], 1.4);
            g_autoptr(Scorecard) card = scorecard_match(before, after);
            judge(card);
            caught += scorecard_at(card, 0)->verdict.word == VERDICT_SLOWER;
            bool alarm = false;
            for (guint i = 1; i < BENCHMARKS; i++)
                alarm |= verdict_differs(&scorecard_at(card, i)->verdict);
            alarms += alarm;
        }
        g_test_message("design %zu: %u alarms, %u caught", d, alarms, caught);
        g_assert_cmpuint(alarms, <=, TRIALS / 20);
        g_assert_cmpuint(caught, >=, TRIALS * 9 / 10);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/scorecard/direction", test_direction);
    g_test_add_func("/scorecard/zeros-and-ties", test_zeros_and_ties);
    g_test_add_func("/scorecard/geomean-leaves-out-the-unmatched",
                    test_geomean_leaves_out_the_unmatched);
    g_test_add_func("/scorecard/error-rates", test_error_rates);
    return g_test_run();
}
