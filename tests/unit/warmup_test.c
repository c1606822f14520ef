/* Classes, verdicts and tiers of simulated processes. */
#include "profile/recording.h"
#include "study/tier_blame.h"
#include "study/warmup.h"
#include "support/simulated.h"

#include <math.h>

typedef double Form(guint iteration);

typedef struct {
    Form *form;
    guint processes, iterations;
    double noise; /* of each iteration */
    double luck;  /* each process is this much slower, or not */
    guint bursts; /* in each process */
    guint jitter; /* each process is up to this many iterations late */
} Program;

static double flat(guint i G_GNUC_UNUSED)
{
    return 1;
}
static double drop_at_260(guint i)
{
    return i < 260 ? 1.3 : 1;
}
static double rise_at_200(guint i)
{
    return i < 200 ? 1 : 1.2;
}
static double slow_first(guint i)
{
    return i == 0 ? 40 : 1;
}
static double cold_caches(guint i)
{
    return i == 0 ? 1.15 : 1;
}
static double decay(guint i)
{
    return 1 + 3 * exp(-(double)i / 20);
}
static double leak(guint i)
{
    return 1 + i / 1000.0;
}
static double seesaw(guint i)
{
    return i / 50 % 2 ? 1.4 : 1;
}
static double late_drop(guint i)
{
    return i < 490 ? 2 : 1;
}
static double pause_at_300(guint i)
{
    return i >= 300 && i < 310 ? 3 : 1;
}
static double osr(guint i)
{
    return i < 80 ? 2 : 1;
}
static double slow_start_fast_end(guint i)
{
    return i < 10 ? 6 : 0.8;
}

static Curve *simulate(Program program, gsl_rng *rng)
{
    Curve *curve = curve_new(0, "");
    for (guint p = 0; p < program.processes; p++) {
        g_autoptr(GPtrArray) laps = laps_new();
        Lap *lap = laps_add(laps, "");
        guint late = gsl_rng_uniform_int(rng, program.jitter + 1);
        double level = 1e-3 * (1 + program.luck * gsl_rng_uniform_int(rng, 2));
        for (guint i = 0; i < program.iterations; i++)
            lap_append(lap,
                       level * program.form(i - MIN(i, late)) *
                           gsl_ran_lognormal(rng, 0, program.noise),
                       (Iteration){0});
        for (guint b = 0; b < program.bursts; b++) {
            guint start = gsl_rng_uniform_int(rng, program.iterations);
            guint end = start + 1 + gsl_rng_uniform_int(rng, program.iterations / 12);
            double height = gsl_ran_flat(rng, 1.1, 3);
            for (guint i = start; i < MIN(end, program.iterations); i++)
                g_array_index(lap->seconds, double, i) *= height;
        }
        curve_add(curve, g_ptr_array_steal_index(laps, 0), p);
    }
    curve_classify(curve);
    return curve;
}

/* In how many of the trials the class is `shape`, steady from somewhere in [low, high]. */
static guint count_right(Program program, guint trials, Shape shape, guint low, guint high)
{
    g_autoptr(gsl_rng) rng = random_new(program.processes + program.iterations);
    guint right = 0;
    for (guint trial = 0; trial < trials; trial++) {
        g_autoptr(Curve) curve = simulate(program, rng);
        Course side = curve->steadiness->side;
        right += side.shape == shape && side.steady_from >= low && side.steady_from <= high;
    }
    return right;
}

static void test_step_is_found(void)
{
    g_assert_cmpuint(count_right((Program){drop_at_260, 1, 300, 0.03}, 50, SHAPE_WARMUP, 255, 265),
                     ==, 50);
    g_assert_cmpuint(count_right((Program){drop_at_260, 1, 1000, 0.05}, 50, SHAPE_WARMUP, 255, 265),
                     >=, 49);
    g_assert_cmpuint(
        count_right((Program){drop_at_260, 10, 500, 0.05, .bursts = 3}, 50, SHAPE_WARMUP, 255, 265),
        >=, 49);
}

static void test_bursts_are_flat(void)
{
    static const guint processes[] = {1, 2, 3, 10};
    for (size_t i = 0; i < G_N_ELEMENTS(processes); i++) {
        Program program = {flat, processes[i], 400, 0.03, .bursts = 3};
        g_assert_cmpuint(count_right(program, 100, SHAPE_FLAT, 0, 0), >=, 95);
    }
}

static void test_shapes(void)
{
    static const struct {
        Form *form;
        Shape shape;
        guint low, high;
    } cases[] = {
        {rise_at_200, SHAPE_SLOWDOWN, 198, 202}, {slow_first, SHAPE_WARMUP, 1, 1},
        {cold_caches, SHAPE_FLAT, 0, 0},         {decay, SHAPE_WARMUP, 60, 115},
        {leak, SHAPE_UNSTEADY, 0, 500},          {seesaw, SHAPE_UNSTEADY, 0, 500},
        {late_drop, SHAPE_UNSTEADY, 0, 500},     {pause_at_300, SHAPE_FLAT, 0, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (guint processes = 1; processes <= 6; processes += 5) {
            for (guint percent = 0; percent <= 2; percent += 2) {
                g_test_message("case %zu, %u processes, %u%% noise", i, processes, percent);
                Program program = {cases[i].form, processes, 500, percent / 100.0};
                g_assert_cmpuint(
                    count_right(program, 10, cases[i].shape, cases[i].low, cases[i].high), >=, 9);
            }
        }
    }
}

static double ramp(guint i)
{
    return 1 + i / 20.0;
}

/* Harnesses such as JMH run ten or twenty iterations by default. */
static void test_short_runs(void)
{
    for (guint length = STEADY_MIN_ITERATIONS; length <= 22; length += 4) {
        g_test_message("%u iterations", length);
        g_assert_cmpuint(
            count_right((Program){ramp, 8, length, 0.005}, 20, SHAPE_UNSTEADY, 0, length), >=, 19);
        g_assert_cmpuint(
            count_right((Program){slow_first, 8, length, 0.03}, 50, SHAPE_WARMUP, 1, 2), >=, 49);
    }
}

static void test_each_process_has_its_own_step(void)
{
    g_autoptr(gsl_rng) rng = random_new(1);
    g_autoptr(Curve) curve = simulate((Program){osr, 10, 400, 0.02, .jitter = 150}, rng);
    g_assert_cmpint(curve->steadiness->side.shape, ==, SHAPE_WARMUP);
    for (guint p = 0; p < 10; p++) {
        const double *times = lap_times(curve->laps->pdata[p]).values;
        guint from = curve_course(curve, p)->steady_from;
        g_assert_true(from > 0 && times[from - 1] > 1.5e-3 && times[from] < 1.5e-3);
    }
}

static void test_levels(void)
{
    g_autoptr(gsl_rng) rng = random_new(2);
    g_autoptr(Curve) apart = simulate((Program){osr, 10, 300, 0.03, .luck = 0.15}, rng);
    g_autoptr(Curve) together = simulate((Program){osr, 10, 300, 0.03, .bursts = 2}, rng);
    g_assert_true(apart->steadiness->spread.apart);
    g_assert_cmpuint(apart->steadiness->side.steady_from, ==, 80);
    g_assert_false(together->steadiness->spread.apart);
}

/* The Curves are gone when it returns. */
static Contrast judged(Program before, Program after, gsl_rng *rng)
{
    g_autoptr(Curve) first = simulate(before, rng), second = simulate(after, rng);
    Contrast contrast = {{first, second}};
    Policy policy = policy_default();
    contrast_judge(&contrast, &policy);
    contrast.curves[0] = contrast.curves[1] = NULL;
    return contrast;
}

static void test_two_verdicts(void)
{
    g_autoptr(gsl_rng) rng = random_new(3);
    Contrast contrast = judged((Program){flat, 12, 200, 0.02}, (Program){osr, 12, 200, 0.02}, rng);
    g_assert_cmpint(contrast.early.word, ==, VERDICT_SLOWER);
    g_assert_cmpfloat_with_epsilon(contrast.early.ratio, 2, 0.02);
    g_assert_cmpint(contrast.steady.word, ==, VERDICT_SAME);
    g_assert_cmpuint(contrast.steady.samples, ==, 12);
    g_assert_cmpfloat(contrast.overtaken_at, ==, 0);
}

/* It is 50 ms behind after 10 calls, and then gains 0.2 ms with each. */
static void test_overtaking(void)
{
    g_autoptr(gsl_rng) rng = random_new(4);
    for (guint iterations = 100; iterations <= 400; iterations += 300) {
        Contrast contrast = judged((Program){flat, 8, iterations, 0.005},
                                   (Program){slow_start_fast_end, 8, iterations, 0.005}, rng);
        g_assert_cmpuint(contrast.winner, ==, 1);
        g_assert_cmpfloat_with_epsilon(contrast.overtaken_at, 261, 4);
    }
}

static void test_no_steady_verdict_without_a_steady_state(void)
{
    g_autoptr(gsl_rng) rng = random_new(5);
    Contrast contrast = judged((Program){flat, 8, 500, 0.01}, (Program){leak, 8, 500, 0.01}, rng);
    g_assert_cmpint(contrast.steady.word, ==, VERDICT_INCONCLUSIVE);
}

static void test_luck_of_a_process_is_no_verdict(void)
{
    g_autoptr(gsl_rng) rng = random_new(6);
    Program lucky = {flat, 20, 30, 0.005, .luck = 0.1};
    guint wrong = 0, noticed = 0;
    for (guint trial = 0; trial < 100; trial++) {
        Contrast contrast = judged(lucky, lucky, rng);
        wrong += verdict_differs(&contrast.steady) || verdict_differs(&contrast.early);
        noticed += contrast.spread.apart;
    }
    g_assert_cmpuint(wrong, <=, 3);
    g_assert_cmpuint(noticed, >=, 95);
}

static double tenth_of_a_second(G_GNUC_UNUSED const Subject *subject, G_GNUC_UNUSED double now_s,
                                G_GNUC_UNUSED gsl_rng *rng, G_GNUC_UNUSED void *data)
{
    return 0.1;
}

static Sampler silent;
static gsl_rng *coin;

/* One of two labels, by the toss of a coin, is 10% slower than the other in this process. */
static bool print_lucky_labels(Sampler *self, Subject *subject, const Conditions *conditions,
                               LaunchResult *result, GError **error)
{
    if (!silent.run(self, subject, conditions, result, error))
        return false;
    double luck = gsl_rng_uniform_int(coin, 2) ? 1.1 : 1 / 1.1;
    result->output = g_string_new(NULL);
    for (guint i = 0; i < STEADY_MIN_ITERATIONS; i++)
        g_string_append_printf(result->output, "a: %.0f ns\nb: %.0f ns\n",
                               gsl_ran_flat(coin, 2e6, 2.02e6),
                               gsl_ran_flat(coin, 2e6, 2.02e6) * luck);
    return true;
}

/* The whole study, which looks after each process and stops when it can. */
static void test_lucky_labels_seldom_get_a_verdict(void)
{
    g_autoptr(Sampler) sampler = sampler_new_simulated(tenth_of_a_second, NULL, 1);
    g_autoptr(gsl_rng) rng = coin = random_new(9);
    g_autoptr(Recipe) recipe = recipe_new("labels");
    g_autoptr(Subject) subject = subject_new(recipe, "labels", false, NULL);
    silent = *sampler;
    sampler->run = print_lucky_labels;
    Lab lab = {sampler, rng, policy_default()};
    lab.policy.max_time_s = g_test_thorough() ? 15 : 3;
    guint wrong = 0, trials = g_test_thorough() ? 2000 : 100;
    for (guint trial = 0; trial < trials; trial++) {
        g_autoptr(Warmup) warmup = warmup_new(&lab, &subject, 1, (IterationFormat){0});
        g_assert_true(warmup_measure(warmup, NULL));
        wrong += verdict_differs(&g_array_index(warmup->contrasts, Contrast, 0).steady);
    }
    g_test_message("%u wrong in %u", wrong, trials);
    g_assert_cmpuint(wrong, <=, 2 + trials / 50);
}

static void add_code(JitLog *log, const char *symbol, guint64 address, double ready_s)
{
    JitCode *code = jit_log_add(log, symbol, -1);
    code->address = address;
    code->size = 0x100;
    code->ready_ns = (1 + ready_s) * 1e9;
    code->compile_s = 0.003;
}

/* `Work` is OSR code for 80 calls of 2 ms. `Print` is promoted at the same time, but is cold. */
static LoggedRun *logged_osr(guint iterations)
{
    LoggedRun *run = g_new(LoggedRun, 1);
    *run = (LoggedRun){runtime_get(RUNTIME_DOTNET), jit_log_new(), laps_new(),
                       g_array_new(false, false, sizeof(Hit))};
    add_code(run->log, "void [a] P::Work()[QuickJitted]", 0x1000, 0.0001);
    add_code(run->log, "void [a] P::Work()[OptimizedTier1OSR]", 0x2000, 0.0002);
    add_code(run->log, "void [a] P::Work()[InstrumentedTier]", 0x3000, 0.1);
    add_code(run->log, "void [a] P::Print()[OptimizedTier1]", 0x4000, 0.1594);
    if (iterations > 80)
        add_code(run->log, "void [a] P::Work()[OptimizedTier1]", 0x5000, 0.1595);
    runtime_name_log(run->runtime, run->log);
    Lap *lap = laps_add(run->laps, "");
    guint64 now_ns = 1e9;
    for (guint i = 0; i < iterations; i++) {
        for (guint k = 0; k < 4 * osr(i); k++, now_ns += 250000) {
            Hit hit = {now_ns + 1000, i % 40 == 39 && k == 0 ? 0x4000 : i < 80 ? 0x2010 : 0x5010};
            g_array_append_val(run->hits, hit);
        }
        lap_append(lap, osr(i) * 1e-3, (Iteration){.end_ns = now_ns});
    }
    return run;
}

static void test_tiers_are_joined_to_iterations(void)
{
    g_autoptr(gsl_rng) rng = random_new(7);
    g_autoptr(LoggedRun) run = logged_osr(200);
    g_autoptr(Curve) curve = simulate((Program){osr, 6, 200, 0}, rng);
    curve->methods = hot_methods_find(run, curve);
    g_assert_cmpuint(curve->methods->len, ==, 1);
    const HotMethod *method = curve_early_method(curve);
    const Stint *stint = tier_blame(curve, run).stint;
    g_assert_cmpstr(method->name, ==, "P::Work");
    g_assert_cmpuint(method->stints->len, ==, 2);
    g_assert_cmpstr(stint->tier->name, ==, "OptimizedTier1OSR");
    g_assert_cmpuint(stint->to - stint->from, ==, 80);
    g_assert_cmpfloat_with_epsilon(stint->seconds, 0.160, 1e-6);
    /* 3 ms of running and 3 ms of compiling leave 76 or 77 calls to gain 1 ms each. */
    g_assert_cmpfloat_with_epsilon(method->saved_s, 0.076, 0.0015);
}

static void test_flat_before_the_last_tier(void)
{
    g_autoptr(gsl_rng) rng = random_new(8);
    g_autoptr(LoggedRun) run = logged_osr(60);
    g_autoptr(Curve) curve = simulate((Program){osr, 6, 60, 0.01}, rng);
    curve->methods = hot_methods_find(run, curve);
    g_assert_cmpint(curve->steadiness->side.shape, ==, SHAPE_FLAT);
    g_assert_false(hot_method_last_stint(curve_late_method(curve))->tier->last);
    g_assert_true(isnan(curve_late_method(curve)->saved_s));

    g_autoptr(Curve) before = simulate((Program){flat, 6, 60, 0.01}, rng);
    Contrast contrast = {{before, curve}};
    Policy policy = policy_default();
    contrast_judge(&contrast, &policy);
    g_assert_cmpint(contrast.early.word, ==, VERDICT_SLOWER);
    g_assert_cmpint(contrast.steady.word, ==, VERDICT_INCONCLUSIVE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/warmup/step-is-found", test_step_is_found);
    g_test_add_func("/warmup/bursts-are-flat", test_bursts_are_flat);
    g_test_add_func("/warmup/shapes", test_shapes);
    g_test_add_func("/warmup/each-process-has-its-own-step", test_each_process_has_its_own_step);
    g_test_add_func("/warmup/levels", test_levels);
    g_test_add_func("/warmup/two-verdicts", test_two_verdicts);
    g_test_add_func("/warmup/overtaking", test_overtaking);
    g_test_add_func("/warmup/no-steady-verdict", test_no_steady_verdict_without_a_steady_state);
    g_test_add_func("/warmup/luck-is-no-verdict", test_luck_of_a_process_is_no_verdict);
    g_test_add_func("/warmup/lucky-labels", test_lucky_labels_seldom_get_a_verdict);
    g_test_add_func("/warmup/tiers-are-joined", test_tiers_are_joined_to_iterations);
    g_test_add_func("/warmup/flat-before-the-last-tier", test_flat_before_the_last_tier);
    g_test_add_func("/warmup/short-runs", test_short_runs);
    return g_test_run();
}
