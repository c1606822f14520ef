/* Whole comparisons, early stopping included, on simulated machines whose truth is known. */
#include "measure/judge.h"
#include "stats/summary.h"
#include "study/compare.h"
#include "support/fixture.h"
#include "support/simulated.h"
#include <math.h>

typedef enum {
    NORMAL,
    HEAVY_TAILS,
    BURSTS,
    PHASES,
    DRIFT,
    TIES,
    TWO_HUMPS,
    ORDER,
    NOISE_COUNT
} Noise;

static const char *const noise_names[] = {"normal", "heavy-tails", "bursts",    "phases",
                                          "drift",  "ties",        "two-humps", "order"};

typedef struct {
    Noise noise;
    double sigma;
    double ratio;                    /* of NEW's typical run */
    double stall_chance[2], stall_s; /* for OLD and NEW */
    guint sides;
    double burst_end_s;
    guint runs;
} World;

static const double usual_s = 0.06;

static double disturb(World *world, double seconds, double now_s, gsl_rng *rng)
{
    double normal = gsl_ran_gaussian(rng, world->sigma);
    switch (world->noise) {
    case HEAVY_TAILS:
        return seconds * exp(fmin(1, world->sigma * gsl_ran_tdist(rng, 2.5)));
    case BURSTS:
        if (now_s > world->burst_end_s && gsl_rng_uniform(rng) < 0.03)
            world->burst_end_s = now_s + gsl_ran_exponential(rng, 0.3);
        return seconds * exp(normal) *
               (now_s < world->burst_end_s ? 1 + 0.6 * gsl_rng_uniform(rng) : 1);
    case PHASES:
        return seconds * exp(normal * (fmod(now_s, 4) < 2 ? 0.4 : 4));
    case DRIFT:
        return seconds * (1 + 0.01 * world->runs) * exp(normal / 10);
    case TIES:
        return 0.004 * round(seconds * exp(normal) / 0.004);
    case TWO_HUMPS:
        return seconds * exp(normal / 4) * (gsl_rng_uniform(rng) < 0.5 ? 1 : 1.15);
    case ORDER:
        return seconds * exp(normal / 10) * (world->runs % 2 ? 1 : 1.06);
    default:
        return seconds * exp(normal);
    }
}

static double simulate_run(const Subject *subject, double now_s, gsl_rng *rng, void *data)
{
    World *world = data;
    bool is_new = g_str_equal(subject->label, "NEW");
    world->runs++;
    double stall_s = gsl_rng_uniform(rng) < world->stall_chance[is_new] ? world->stall_s : 0;
    return disturb(world, usual_s * (is_new ? world->ratio : 1), now_s, rng) + stall_s;
}

/* Fractions of the trials, but for `median_pairs`. */
typedef struct {
    double words[4], covered, median_pairs;
} Tally;

static Comparison *compare_in(World world, Policy policy, guint seed)
{
    g_autoptr(Sampler) sampler = sampler_new_simulated(simulate_run, &world, seed);
    g_autoptr(gsl_rng) rng = random_new(~seed);
    g_autoptr(GPtrArray) subjects = subjects_new();
    for (guint side = 0; side < MAX(2, world.sides); side++)
        g_ptr_array_add(subjects, fixture_subject(side ? "NEW" : "OLD"));
    Comparison *comparison =
        comparison_new(&(Lab){sampler, rng, policy}, (Subject **)subjects->pdata, subjects->len);
    g_assert_true(comparison_run(comparison, NULL));
    return comparison;
}

static Tally tally(World world, Policy policy, guint trials)
{
    double truth = (usual_s * world.ratio + world.stall_chance[1] * world.stall_s) /
                   (usual_s + world.stall_chance[0] * world.stall_s);
    Tally result = {0};
    g_autofree double *pairs = g_new(double, trials);
    for (guint trial = 0; trial < trials; trial++) {
        g_autoptr(Comparison) comparison = compare_in(world, policy, trial + 1);
        Verdict verdict = comparison->verdicts[1];
        for (guint side = 2; side < world.sides; side++)
            if (verdict_differs(&comparison->verdicts[side]))
                verdict = comparison->verdicts[side];
        result.words[verdict.word] += 1.0 / trials;
        result.covered +=
            (verdict.low <= truth + 1e-9 && truth - 1e-9 <= verdict.high) / (double)trials;
        pairs[trial] = verdict.pairs;
    }
    result.median_pairs = median_of(pairs, trials);
    g_test_message("%-11s ratio %.3f: slower %.3f faster %.3f same %.3f covered %.3f pairs %.0f",
                   noise_names[world.noise], truth, result.words[VERDICT_SLOWER],
                   result.words[VERDICT_FASTER], result.words[VERDICT_SAME], result.covered,
                   result.median_pairs);
    return result;
}

static Policy policy_for_seconds(double seconds)
{
    Policy policy = policy_default();
    policy.max_time_s = seconds;
    return policy;
}

static void test_identical_sides(const void *noise)
{
    Tally result = tally((World){GPOINTER_TO_INT(noise), 0.025, 1}, policy_for_seconds(15), 200);
    g_assert_cmpfloat(result.words[VERDICT_SLOWER] + result.words[VERDICT_FASTER], <=, 0.03);
    g_assert_cmpfloat(result.covered, >=, 0.95);
}

static void test_five_percent(const void *noise)
{
    Tally result = tally((World){GPOINTER_TO_INT(noise), 0.025, 1.05}, policy_default(), 200);
    g_assert_cmpfloat(result.words[VERDICT_SLOWER], >=, 0.97);
    g_assert_cmpfloat(result.words[VERDICT_FASTER], ==, 0);
    /* Rounding to 4 ms moves the true ratio. */
    g_assert_cmpfloat(result.covered, >=, GPOINTER_TO_INT(noise) == TIES ? 0.9 : 0.95);
}

static void test_clear_difference_takes_six_pairs(void)
{
    g_assert_cmpfloat(tally((World){NORMAL, 0.02, 1.2}, policy_default(), 100).median_pairs, ==, 6);
    Policy five = policy_default();
    five.min_pairs = five.max_pairs = 5;
    g_assert_cmpfloat(tally((World){NORMAL, 0.02, 0.6}, five, 100).words[VERDICT_FASTER], >, 0.99);
}

static void test_same_waits_for_45_pairs(void)
{
    Tally result = tally((World){NORMAL, 0.005, 1}, policy_default(), 30);
    g_assert_cmpfloat(result.words[VERDICT_SAME], >, 0.99);
    g_assert_cmpfloat(result.median_pairs, ==, 45);
    g_autoptr(Comparison) hurried = compare_in((World){NORMAL, 0.002, 1}, policy_for_seconds(2), 1);
    g_assert_cmpint(hurried->verdicts[1].word, ==, VERDICT_SAME);
    g_assert_true(hurried->verdicts[1].notes & VERDICT_FEW_PAIRS);
}

static void test_stalls_are_slower(void)
{
    static const double stalls_s[] = {0.03, 0.06, 0.6};
    for (size_t i = 0; i < G_N_ELEMENTS(stalls_s); i++) {
        Tally result =
            tally((World){NORMAL, 0.01, 1, {0, 0.1}, stalls_s[i]}, policy_default(), 100);
        g_assert_cmpfloat(result.words[VERDICT_SLOWER], >=, 0.92);
        g_assert_cmpfloat(result.covered, >=, 0.92);
    }
}

static void test_stalls_on_both_sides_are_no_difference(void)
{
    Tally result = tally((World){NORMAL, 0.01, 1, {0.1, 0.1}, 0.06}, policy_for_seconds(30), 100);
    g_assert_cmpfloat(result.words[VERDICT_SLOWER] + result.words[VERDICT_FASTER], <=, 0.03);
}

static void test_many_sides_share_one_error_rate(void)
{
    Policy policy = policy_for_seconds(20);
    policy.threshold = 0.001;
    Tally result = tally((World){NORMAL, 0.03, 1, .sides = 8}, policy, 100);
    g_assert_cmpfloat(result.words[VERDICT_SLOWER] + result.words[VERDICT_FASTER], <=, 0.05);
}

static void test_gate_passes_a_change_below_the_threshold(void)
{
    Policy gate = policy_default();
    gate.gate = true;
    g_assert_cmpfloat(tally((World){NORMAL, 0.02, 1.015}, gate, 60).words[VERDICT_SLOWER], <=,
                      0.02);
}

static void test_precision(void)
{
    Policy policy = policy_default();
    policy.precision = 0.005;
    g_autoptr(Comparison) comparison = compare_in((World){NORMAL, 0.01, 1.2}, policy, 1);
    g_assert_cmpint(comparison->stop, ==, STOP_SETTLED);
    g_assert_cmpfloat(comparison->verdicts[1].high - comparison->verdicts[1].low, <=, 0.01);
}

static Verdict judge_constant(double before, double after, double allowance)
{
    double befores[50], afters[50];
    for (int i = 0; i < 50; i++) {
        befores[i] = before;
        afters[i] = after;
    }
    Policy policy = policy_default();
    return judge_evidence(&(Evidence){befores, afters, 50, .allowance = allowance}, &policy);
}

static void test_zeros_and_constants(void)
{
    g_assert_cmpint(judge_constant(0, 0, 0).word, ==, VERDICT_SAME);
    g_assert_cmpint(judge_constant(7, 7, 0).word, ==, VERDICT_SAME);
    g_assert_cmpint(judge_constant(0, 3, 0).word, ==, VERDICT_SLOWER);
    g_assert_cmpint(judge_constant(3, 0, 0).word, ==, VERDICT_FASTER);
    g_assert_cmpfloat_with_epsilon(judge_constant(100, 103, 0).low, 1.03, 1e-6);
}

static void test_allowance_forbids_small_claims(void)
{
    g_assert_cmpint(judge_constant(100, 106, 0.12).word, ==, VERDICT_INCONCLUSIVE);
    g_assert_true(judge_constant(100, 106, 0.12).settled);
    g_assert_cmpint(judge_constant(100, 100, 0.12).word, ==, VERDICT_INCONCLUSIVE);
    g_assert_cmpint(judge_constant(100, 130, 0.12).word, ==, VERDICT_SLOWER);
}

/* Property: the estimate lies in the interval, and scaling one side scales all three alike. */
static void test_scaling(void)
{
    g_autoptr(gsl_rng) rng = random_new(1);
    Policy policy = policy_default();
    for (int trial = 0; trial < 300; trial++) {
        double before[80], after[80], scaled[80], factor = exp(gsl_ran_flat(rng, -3, 3));
        guint count = 8 + gsl_rng_uniform_int(rng, 72);
        for (guint i = 0; i < count; i++) {
            before[i] = exp(0.02 * gsl_ran_tdist(rng, 3));
            after[i] = 5 * exp(0.02 * gsl_ran_tdist(rng, 3));
            scaled[i] = after[i] * fmax(factor, 0.5);
        }
        Verdict plain = judge_evidence(&(Evidence){before, after, count}, &policy);
        Verdict other = judge_evidence(&(Evidence){before, scaled, count}, &policy);
        g_assert_true(plain.low <= plain.ratio && plain.ratio <= plain.high);
        g_assert_cmpfloat_with_epsilon(other.ratio / plain.ratio, fmax(factor, 0.5), 1e-4);
        g_assert_cmpfloat_with_epsilon(other.high / plain.high, fmax(factor, 0.5), 1e-2);
    }
}

/* A hypervisor takes a tenth of every run. That shows for OLD, which never sleeps, but not for NEW.
 */
static bool run_under_hypervisor(G_GNUC_UNUSED Sampler *self, Subject *subject,
                                 G_GNUC_UNUSED const Conditions *conditions, LaunchResult *result,
                                 G_GNUC_UNUSED GError **error)
{
    bool sleeps = g_str_equal(subject->label, "NEW");
    *result = (LaunchResult){.observation = observation_blank(), .unqueued_s = sleeps ? NAN : 0.1};
    result->observation.values[METRIC_WALL] = 1.1;
    result->observation.stolen_s = sleeps ? 0 : 0.1;
    return true;
}

static void test_stolen_time_favours_no_side(void)
{
    g_autoptr(Sampler) sampler = sampler_new_simulated(NULL, NULL, 1);
    sampler->run = run_under_hypervisor;
    g_autoptr(gsl_rng) rng = random_new(1);
    g_autoptr(Subject) before = fixture_subject("OLD");
    g_autoptr(Subject) after = fixture_subject("NEW");
    g_autoptr(Comparison) comparison =
        compare_two(&(Lab){sampler, rng, policy_default()}, before, after, NULL);
    g_assert_cmpint(comparison->verdicts[1].word, ==, VERDICT_SAME);
}

static void test_wide_interval_is_not_hopeless(void)
{
    Policy policy = policy_default();
    policy.gate = true;
    Verdict wide = {.ratio = 1.02, .low = 0.87, .high = 1.17, .pairs = 100};
    Verdict narrow = {.ratio = 1.02, .low = 1.019, .high = 1.021, .pairs = 100};
    g_assert_cmpfloat(judge_effort_left(&wide, &policy), <, 100);
    g_assert_cmpfloat(judge_effort_left(&narrow, &policy), >, 1000);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    for (Noise noise = 0; noise < NOISE_COUNT; noise++) {
        g_autofree char *identical = g_strconcat("/judge/identical/", noise_names[noise], NULL);
        g_autofree char *slower = g_strconcat("/judge/five-percent/", noise_names[noise], NULL);
        g_test_add_data_func(identical, GINT_TO_POINTER(noise), test_identical_sides);
        g_test_add_data_func(slower, GINT_TO_POINTER(noise), test_five_percent);
    }
    g_test_add_func("/judge/clear-difference", test_clear_difference_takes_six_pairs);
    g_test_add_func("/judge/same-waits", test_same_waits_for_45_pairs);
    g_test_add_func("/judge/stalls", test_stalls_are_slower);
    g_test_add_func("/judge/stalls-on-both-sides", test_stalls_on_both_sides_are_no_difference);
    g_test_add_func("/judge/many-sides", test_many_sides_share_one_error_rate);
    g_test_add_func("/judge/gate", test_gate_passes_a_change_below_the_threshold);
    g_test_add_func("/judge/precision", test_precision);
    g_test_add_func("/judge/zeros", test_zeros_and_constants);
    g_test_add_func("/judge/allowance", test_allowance_forbids_small_claims);
    g_test_add_func("/judge/stolen-time", test_stolen_time_favours_no_side);
    g_test_add_func("/judge/effort", test_wide_interval_is_not_hopeless);
    g_test_add_func("/judge/scaling", test_scaling);
    return g_test_run();
}
