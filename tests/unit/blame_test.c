/* Attribution on simulated profiles of a noisy machine. */
#include "explain/cause_list.h"
#include "stats/random.h"
#include "study/blame.h"
#include "study/reason.h"
#include <math.h>

enum { FUNCTIONS = 60, COLD = 40, PAIRS = 24, TRIALS = 100 };
static const double run_s = 0.06, hit_s = 125e-6;

/* NEW's time in a function, from OLD's. */
typedef double Edit(guint function, double seconds, gsl_rng *rng);

/* Zipf's law: the hottest has 21% of the time, and the one called COLD 0.5%. */
static double usual_seconds(guint function)
{
    return run_s / 4.68 / (function + 1);
}

static JitLog *function_names(void)
{
    JitLog *log = jit_log_new();
    for (guint i = 0; i < FUNCTIONS; i++) {
        g_autofree char *name = g_strdup_printf("%u", i);
        JitCode *code = jit_log_add(log, name, -1);
        code->address = 16 * (i + 1);
        code->size = 16;
    }
    return log;
}

/* Each run is slowed as a whole, one in twelve by a burst, and each function a little by itself. */
static void simulate_run(Tally *tally, JitLog *names, Edit *edit, double phase, gsl_rng *rng)
{
    g_autoptr(Recording) recording = recording_new();
    double speed =
        phase * gsl_ran_lognormal(rng, 0, 0.06) * (gsl_rng_uniform(rng) < 1. / 12 ? 1.5 : 1);
    for (guint i = 0; i < FUNCTIONS; i++) {
        double seconds = edit ? edit(i, usual_seconds(i), rng) : usual_seconds(i);
        guint hits =
            gsl_ran_poisson(rng, seconds * speed * gsl_ran_lognormal(rng, 0, 0.03) / hit_s);
        Place place = {NULL, 16 * (i + 1)};
        Hit hit = {.seconds = (float)(hits * hit_s), .depth = 1, .first = recording->places->len};
        g_array_append_val(recording->places, place);
        g_array_append_val(recording->hits, hit);
        tally->hits += hits - 1; /* one Hit stands for them all, to keep the test quick */
    }
    tally_add(tally, recording, names);
}

typedef struct {
    Matching *matching;
    Blame *blame;
} Trial;

static void trial_clear(Trial *trial)
{
    blame_free(trial->blame);
    matching_free(trial->matching);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

static Trial simulate(Edit *edit, guint pairs, guint32 seed)
{
    g_autoptr(gsl_rng) rng = random_new(seed);
    g_autoptr(JitLog) names = function_names();
    Matching *matching = matching_new();
    for (guint pair = 0; pair < pairs; pair++) {
        double phase = pair / 4 % 2 ? 1.15 : 0.77; /* with the bursts, 1 on average */
        simulate_run(matching->tallies[0], names, NULL, phase, rng);
        simulate_run(matching->tallies[1], names, edit, phase, rng);
    }
    matching_update(matching);
    Circumstances circumstances = {0.05 * run_s, .budget = {0.0125, 0.0125}};
    return (Trial){matching, blame_functions(matching, &circumstances)};
}

static guint count_blamed(const Blame *blame, const char *except)
{
    guint count = 0;
    for (guint i = 0; i < blame->causes->len; i++) {
        const Routine *routine = ((const Cause *)blame->causes->pdata[i])->routine;
        count += routine && g_strcmp0(routine->name, except) != 0;
    }
    return count;
}

static void test_equal_sides_get_no_cause(void)
{
    guint wrong = 0;
    for (guint32 seed = 1; seed <= 2 * TRIALS; seed++) {
        g_auto(Trial) trial = simulate(NULL, seed % 2 ? 5 : PAIRS, seed);
        wrong += trial.blame->causes->len > 0;
    }
    g_assert_cmpuint(wrong, <=, 4);
}

static double slow_the_cold(guint function, double seconds, gsl_rng *rng G_GNUC_UNUSED)
{
    return seconds + (function == COLD ? 0.05 * run_s : 0);
}

static void test_cold_function_is_first_with_an_honest_interval(void)
{
    guint first = 0, covered = 0, bystanders = 0;
    for (guint32 seed = 1; seed <= TRIALS; seed++) {
        g_auto(Trial) trial = simulate(slow_the_cold, PAIRS, seed);
        const Cause *cause = trial.blame->causes->len ? trial.blame->causes->pdata[0] : NULL;
        if (cause && cause->routine && g_str_equal(cause->routine->name, "40")) {
            first++;
            covered += cause->added.low < 0.05 * run_s && cause->added.high > 0.05 * run_s;
        }
        bystanders += count_blamed(trial.blame, "40") > 0;
    }
    g_assert_cmpuint(first, >=, 98);
    g_assert_cmpuint(covered, >=, 96);
    g_assert_cmpuint(bystanders, <=, 3);
}

static double do_more_of_everything(guint function G_GNUC_UNUSED, double seconds,
                                    gsl_rng *rng G_GNUC_UNUSED)
{
    return 1.3 * seconds;
}

static void test_thin_spread_is_accounted_for(void)
{
    g_auto(Trial) trial = simulate(do_more_of_everything, 4 * PAIRS, 1);
    double explained_s = 0;
    for (guint i = 0; i < trial.blame->causes->len; i++)
        explained_s += ((const Cause *)trial.blame->causes->pdata[i])->added.estimate;
    g_assert_cmpfloat_with_epsilon(explained_s, 0.3 * run_s, 0.06 * run_s);
    const Cause *last = trial.blame->causes->pdata[trial.blame->causes->len - 1];
    g_assert_null(last->routine);
}

static double stall_the_cold(guint function, double seconds, gsl_rng *rng)
{
    return seconds + (function == COLD && gsl_rng_uniform(rng) < 0.1 ? 3 * run_s : 0);
}

static void test_stalls_are_not_spread_over_bystanders(void)
{
    guint bystanders = 0;
    for (guint32 seed = 1; seed <= TRIALS; seed++) {
        g_auto(Trial) trial = simulate(stall_the_cold, 2 * PAIRS, seed);
        bystanders += count_blamed(trial.blame, "40") > 0;
    }
    g_assert_cmpuint(bystanders, <=, 4);
}

static void test_coarse_split(void)
{
    g_autoptr(gsl_rng) rng = random_new(1);
    g_autoptr(Dataset) dataset = dataset_new(2);
    for (guint i = 0; i < 200; i++) {
        Observation run = observation_blank();
        run.side = i % 2;
        run.pair = run.block = i / 2;
        double *values = run.values;
        values[METRIC_USER] = 1.0 * gsl_ran_lognormal(rng, 0, 0.05);
        values[METRIC_SYSTEM] = (run.side ? 0.3 : 0.1) * gsl_ran_lognormal(rng, 0, 0.05);
        values[METRIC_CPU] = values[METRIC_USER] + values[METRIC_SYSTEM];
        values[METRIC_WALL] = values[METRIC_CPU] + run.side * 0.1 + gsl_ran_exponential(rng, 0.01);
        dataset_add(dataset, &run);
    }
    Policy policy = policy_default();
    CoarseSplit split = attribute_coarsely(dataset, &policy, 1, 0.05);
    g_assert_false(interval_excludes_zero(split.user));
    g_assert_cmpfloat_with_epsilon(split.kernel.estimate, 0.2, 0.01);
    g_assert_cmpfloat_with_epsilon(split.wait.estimate, 0.1, 0.01);
    g_assert_true(split.wait.low > 0.08 && split.wait.high < 0.12);
}

/* NEW computes for 0.1 s more and sleeps for `sleep_s`, on a third of a core. */
static CoarseSplit split_on_a_busy_machine(double sleep_s, double core_share)
{
    g_autoptr(Dataset) dataset = dataset_new(2);
    for (guint i = 0; i < 80; i++) {
        Observation run = observation_blank();
        run.side = i % 2;
        run.pair = run.block = i / 2;
        run.values[METRIC_SYSTEM] = 0;
        run.values[METRIC_CPU] = run.values[METRIC_USER] = 0.1 + run.side * 0.1 + i % 7 * 1e-4;
        run.values[METRIC_WALL] = 3 * run.values[METRIC_CPU] + run.side * sleep_s + i % 5 * 1e-3;
        dataset_add(dataset, &run);
    }
    Policy policy = policy_default();
    return attribute_coarsely(dataset, &policy, core_share, 0.05);
}

static void test_waiting_for_a_core_belongs_to_computing(void)
{
    for (guint sleeps = 0; sleeps < 2; sleeps++) {
        CoarseSplit split = split_on_a_busy_machine(0.5 * sleeps, 0.45);
        g_assert_cmpfloat_with_epsilon(split.user.estimate, 0.3, 0.01);
        g_assert_cmpfloat_with_epsilon(split.wait.estimate, 0.5 * sleeps, 0.01);
    }
    /* On a quiet machine the same times are real waiting. */
    g_assert_cmpfloat_with_epsilon(split_on_a_busy_machine(0, 1).wait.estimate, 0.2, 0.01);
}

static CauseKind kind_for_tiers(double old_last_s, double new_last_s)
{
    Site before = {.user_s = 1 + old_last_s, .early_tier_s = 1, .last_tier_s = old_last_s};
    Site after = {.user_s = 10 + new_last_s, .early_tier_s = 10, .last_tier_s = new_last_s};
    Routine routine = {.sites = {&before, &after}, .state = CODE_JIT};
    Cause cause = {.routine = &routine, .added = {9, 8, 10}};
    reason_decide(&cause, NULL, NULL, NULL);
    return cause.kind;
}

static void test_more_work_in_an_early_tier_is_not_warmup(void)
{
    g_assert_cmpint(kind_for_tiers(1, 1), ==, CAUSE_WARMUP);
    g_assert_cmpint(kind_for_tiers(0, 2), ==, CAUSE_CODE);
}

/* The kinds that the document lists, in order, once the other studies have had their say. */
static char *joined_kinds(CauseKind profiled, Findings findings)
{
    g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func((GDestroyNotify)cause_free);
    Cause *cause = cause_new(profiled);
    cause->share = 0.9;
    g_ptr_array_add(causes, cause);
    findings.profile = &(CauseStudy){.causes = causes};
    g_autoptr(Report) report = report_new();
    document_causes(report, &findings);

    json_object *list = json_get(report->document, "causes");
    GString *kinds = g_string_new(NULL);
    double total = findings.warmup_share;
    for (size_t i = 0; i < json_length(list); i++) {
        g_string_append_printf(kinds, "%s ", json_get_text(json_at(list, i), "kind"));
        total += json_get_number(json_at(list, i), "share");
    }
    g_assert_cmpfloat_with_epsilon(total, 1, 1e-9);
    return g_strchomp(g_string_free(kinds, false));
}

static void test_other_studies_have_the_last_word(void)
{
    const struct {
        CauseKind profiled;
        Findings findings;
        const char *kinds;
    } cases[] = {
        {CAUSE_LAYOUT, {0}, "layout unknown"},
        {CAUSE_LAYOUT, {.code_share = 0.9}, "code unknown"},
        {CAUSE_LAYOUT, {.layout_share = 0.8}, "layout unknown"},
        {CAUSE_CODE, {.layout_share = 1.1}, "layout"},
        {CAUSE_CODE, {.code_share = 0.3, .layout_share = 0.7}, "layout code"},
        {CAUSE_UNKNOWN, {.code_share = 1.2}, "code"},
        {CAUSE_WARMUP, {.warmup_share = 0.6}, "unknown"},
        {CAUSE_CODE, {.warmup_share = 0.6}, "code"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *kinds = joined_kinds(cases[i].profiled, cases[i].findings);
        g_assert_cmpstr(kinds, ==, cases[i].kinds);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/blame/equal-sides", test_equal_sides_get_no_cause);
    g_test_add_func("/blame/cold-function", test_cold_function_is_first_with_an_honest_interval);
    g_test_add_func("/blame/thin-spread", test_thin_spread_is_accounted_for);
    g_test_add_func("/blame/stalls", test_stalls_are_not_spread_over_bystanders);
    g_test_add_func("/blame/coarse-split", test_coarse_split);
    g_test_add_func("/blame/other-studies", test_other_studies_have_the_last_word);
    g_test_add_func("/blame/waiting-for-a-core", test_waiting_for_a_core_belongs_to_computing);
    g_test_add_func("/blame/early-tier", test_more_work_in_an_early_tier_is_not_warmup);
    return g_test_run();
}
