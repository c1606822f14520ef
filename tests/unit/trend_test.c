#include "import/benchmark.h"
#include "stats/random.h"
#include "study/trend.h"
#include <math.h>

typedef double Shape(gsl_rng *rng, guint index);

typedef struct {
    History *history;
    Trend *trend;
} Case;

static void case_clear(Case *made)
{
    trend_free(made->trend);
    history_free(made->history);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

static Case case_of(Shape *shape, guint count, double noise, guint32 seed)
{
    g_autoptr(gsl_rng) rng = random_new(seed);
    History *history = history_new();
    HistorySeries *series = history_series(history, "b", "", measure_from_unit("s"));
    for (guint i = 0; i < count; i++)
        history_series_add(series, history_commit(history, NULL),
                           shape(rng, i) * exp(gsl_ran_gaussian(rng, noise)));
    return (Case){history, trend_of(series, (TrendRule){0.02, 0.05})};
}

static guint lasting_changes(const Trend *trend)
{
    guint count = 0;
    for (guint i = 0; i < trend->changes->len; i++)
        count += !trend_change(trend, i)->provisional;
    return count;
}

#define SHAPE(name, expression)                                           \
    static double name(G_GNUC_UNUSED gsl_rng *rng, G_GNUC_UNUSED guint i) \
    {                                                                     \
        return expression;                                                \
    }
#define SOMETIMES(chance, factor) (gsl_rng_uniform(rng) < (chance) ? (factor) : 1)

SHAPE(flat, 1)
SHAPE(spikes, i == 20 || i == 50 || i == 51 || i == 52 ? 3 : 1)
SHAPE(last_point, i == 99 ? 1.2 : 1)
SHAPE(last_three, i >= 97 ? 1.2 : 1)
SHAPE(last_four, i >= 96 ? 1.2 : 1)
SHAPE(slow_fast_slow, i >= 30 && i < 70 ? 0.9 : 1)
SHAPE(large_then_small, i < 24 ? 1 : i < 60 ? 1.04 : 1.055)
SHAPE(ramp, 1 + 0.3 * CLAMP(i - 50.0, 0, 100) / 100)
SHAPE(stairs, pow(1.05, floor(i / 25.0)))
SHAPE(even_flips, SOMETIMES(0.5, 1.3))
SHAPE(rare_flips, SOMETIMES(0.2, 1.3))
SHAPE(slow_flips, i / 12 % 2 ? 1.3 : 1)
SHAPE(flips_and_small_step, SOMETIMES(0.4, 2) * (i >= 100 ? 1.06 : 1))
SHAPE(flips_and_large_step, SOMETIMES(0.4, 1.2) * (i >= 100 ? 5 : 1))
SHAPE(flips_then_sticks, i >= 100 ? 1.3 : SOMETIMES(0.3, 1.3))
SHAPE(step_with_spikes_as_tall, i >= 100 ? 1.3 : SOMETIMES(0.03, 1.3))
SHAPE(heavy_tails, exp(0.015 * gsl_ran_tdist(rng, 3)) * SOMETIMES(0.05, gsl_ran_flat(rng, 1.1, 2)))

static void test_spikes_are_not_changes(void)
{
    g_auto(Case) made = case_of(spikes, 100, 0.01, 1);
    g_assert_cmpuint(made.trend->changes->len, ==, 0);
    g_assert_cmpuint(made.trend->spikes, ==, 4);
}

static void test_a_jump_at_the_end_is_provisional(void)
{
    Shape *const shapes[] = {last_point, last_three, last_four};
    const guint starts[] = {99, 97, 96};
    for (guint i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_auto(Case) made = case_of(shapes[i], 100, 0.01, 1);
        g_assert_cmpuint(made.trend->changes->len, ==, 1);
        const Change *change = trend_change(made.trend, 0);
        g_assert_cmpuint(change->index, ==, starts[i]);
        g_assert_true(change->provisional == (shapes[i] != last_four));
        g_assert_true(change->ratio.low < 1.2 && change->ratio.high > 1.2);
    }
}

static void test_a_return_undoes_the_gain(void)
{
    g_auto(Case) made = case_of(slow_fast_slow, 100, 0.01, 1);
    g_assert_cmpuint(made.trend->changes->len, ==, 2);
    const Change *gain = trend_change(made.trend, 0), *loss = trend_change(made.trend, 1);
    g_assert_true(!gain->worse && gain->undone && gain->undoes == -1);
    g_assert_true(loss->worse && !loss->undone && loss->undoes == 0);
}

static void test_a_later_small_step_is_not_in_the_size(void)
{
    g_auto(Case) made = case_of(large_then_small, 150, 0, 1);
    g_assert_cmpuint(made.trend->changes->len, ==, 1);
    g_assert_cmpfloat_with_epsilon(trend_change(made.trend, 0)->ratio.estimate, 1.04, 1e-9);
}

static void test_a_ramp_is_one_gradual_change(void)
{
    guint whole = 0;
    for (guint32 seed = 1; seed <= 20; seed++) {
        g_auto(Case) made = case_of(ramp, 200, 0.005, seed);
        const Change *change = trend_change(made.trend, 0);
        whole += made.trend->changes->len == 1 && change->gradual && change->earliest <= 55 &&
                 change->latest >= 145 && fabs(change->ratio.estimate - 1.3) < 0.02;
    }
    g_assert_cmpuint(whole, >=, 18);
}

static void test_stairs_are_no_ramp(void)
{
    guint right = 0;
    for (guint32 seed = 1; seed <= 20; seed++) {
        g_auto(Case) made = case_of(stairs, 150, 0.01, seed);
        right += lasting_changes(made.trend) == 5;
    }
    g_assert_cmpuint(right, >=, 19);
}

static void test_flips(void)
{
    const struct {
        Shape *shape;
        bool flips, step;
    } cases[] = {
        {even_flips, true},
        {rare_flips, true},
        {slow_flips, true},
        {flips_and_small_step, true, true},
        {flips_and_large_step, true, true},
        {flips_then_sticks, true, true},
        {step_with_spikes_as_tall, false, true},
        {heavy_tails},
    };
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        guint right = 0;
        for (guint32 seed = 1; seed <= 50; seed++) {
            g_auto(Case) made = case_of(cases[i].shape, 200, 0.01, seed);
            const Trend *trend = made.trend;
            right += (trend->flips->len > 0) == cases[i].flips &&
                     lasting_changes(trend) == cases[i].step &&
                     (!cases[i].step || abs((int)trend_change(trend, 0)->index - 100) <= 3);
        }
        g_test_message("case %u: %u right in 50", i, right);
        g_assert_cmpuint(right, >=, 47);
    }
}

static void test_short_flat_series_raise_few_alarms(void)
{
    for (guint count = 1; count <= 40; count += 1 + count / 3) {
        guint alarms = 0, provisional = 0;
        for (guint32 seed = 1; seed <= 500; seed++) {
            g_auto(Case) made = case_of(flat, count, 0.05, seed);
            alarms += lasting_changes(made.trend) > 0 || made.trend->flips->len > 0;
            provisional += made.trend->changes->len > lasting_changes(made.trend);
        }
        g_test_message("%u points: %u alarms, %u provisional in 500", count, alarms, provisional);
        g_assert_cmpuint(alarms, <=, 5);
        g_assert_cmpuint(provisional, <=, 15);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trend/spikes", test_spikes_are_not_changes);
    g_test_add_func("/trend/provisional", test_a_jump_at_the_end_is_provisional);
    g_test_add_func("/trend/undoes", test_a_return_undoes_the_gain);
    g_test_add_func("/trend/size", test_a_later_small_step_is_not_in_the_size);
    g_test_add_func("/trend/ramp", test_a_ramp_is_one_gradual_change);
    g_test_add_func("/trend/stairs", test_stairs_are_no_ramp);
    g_test_add_func("/trend/flips", test_flips);
    g_test_add_func("/trend/short", test_short_flat_series_raise_few_alarms);
    return g_test_run();
}
