/* The layout study's statistics, on simulated programs whose truth is known. */
#include "study/layout_trial.h"
#include "study/placement.h"
#include "support/fixture.h"
#include "support/simulated.h"
#include <math.h>

enum { TRIALS = 40 };

typedef struct {
    double code;    /* what NEW costs in every layout */
    double luck;    /* what NEW costs besides, as built */
    double layouts; /* the standard deviation among layouts, drawn apart for each side */
    double rare;    /* what one layout in five costs OLD alone */
    double noise;
    double drift;
    Subject *sides[2];
} World;

static double run_s(const Subject *subject, double now_s, gsl_rng *rng, void *data)
{
    const World *world = data;
    bool is_new = g_str_equal(subject->label, "NEW");
    double effect = is_new ? world->code + (subject->layout_seed ? 0 : world->luck) : 0;
    if (subject->layout_seed) {
        guint32 mixed = (subject->layout_seed + is_new * 0x9e3779b9U) * 0x85ebca6bU;
        effect += world->layouts * sqrt(12) * ((mixed ^ mixed >> 15) * 0xc2b2ae35U / 0x1p32 - 0.5);
        effect += !is_new && subject->layout_seed % 5 == 0 ? world->rare : 0;
    }
    return 0.03 * exp(effect + world->drift * sin(now_s / 4) + gsl_ran_gaussian(rng, world->noise));
}

static Subject *make(void *data, guint side, guint32 seed, G_GNUC_UNUSED GError **error)
{
    Subject *variant = subject_copy(((World *)data)->sides[side]);
    variant->layout_seed = seed;
    return variant;
}

static LayoutStudy *investigate(World world, guint layouts, guint32 seed)
{
    g_autoptr(Subject) before = fixture_subject("OLD"), after = fixture_subject("NEW");
    world.sides[0] = before;
    world.sides[1] = after;
    g_autoptr(Sampler) sampler = sampler_new_simulated(run_s, &world, seed);
    g_autoptr(gsl_rng) rng = random_new(seed + 1000);
    Lab lab = {sampler, rng, policy_default()};
    g_autoptr(Comparison) as_built = compare_two(&lab, before, after, NULL);
    LayoutStudy *study = layout_study_new(as_built, 1);
    layout_trial_run(study, as_built, 1, layouts, &(LayoutMaker){sampler, make, NULL, &world});
    return study;
}

typedef struct {
    guint layout, code, covered;
} Tally;

static Tally tally(World world, guint layouts)
{
    Tally total = {0};
    for (guint seed = 1; seed <= TRIALS; seed++) {
        g_autoptr(LayoutStudy) study = investigate(world, layouts, seed);
        total.layout += study->layout_share > 0;
        total.code += study->code_share > 0;
        total.covered +=
            study->across.low < exp(world.code) && exp(world.code) < study->across.high;
        if (layouts)
            g_assert_cmpuint(study->across.samples, ==, layouts);
    }
    return total;
}

static void test_luck_is_layout(void)
{
    Tally total = tally((World){.luck = 0.06, .layouts = 0.02, .noise = 0.03, .drift = 0.1}, 0);
    g_assert_cmpuint(total.layout, >=, TRIALS - 1);
    g_assert_cmpuint(total.code, <=, 1);
}

/* Stopping early exaggerates the as-built ratio, which must not pass for layout. */
static void test_work_is_code(void)
{
    Tally total = tally((World){.code = 0.05, .layouts = 0.01, .noise = 0.05, .drift = 0.1}, 0);
    g_assert_cmpuint(total.code, >=, TRIALS - 1);
    g_assert_cmpuint(total.layout, <=, 1);
}

/* Many runs of a few layouts would give an interval that is far too narrow. */
static void test_the_layout_is_the_unit(void)
{
    for (guint layouts = 0; layouts <= 6; layouts += 6) {
        Tally total = tally((World){.code = 0.03, .layouts = 0.05, .noise = 0.002}, layouts);
        g_assert_cmpuint(total.covered, >=, TRIALS - 2);
    }
}

static void test_both_causes_share_the_difference(void)
{
    g_autoptr(LayoutStudy) study =
        investigate((World){.code = 0.05, .luck = 0.15, .layouts = 0.01, .noise = 0.01}, 0, 1);
    g_assert_cmpfloat_with_epsilon(study->code_share, 0.25, 0.08);
    g_assert_cmpfloat_with_epsilon(study->code_share + study->layout_share, 1, 1e-9);
    g_assert_cmpint(study->best.verdict.word, ==, VERDICT_FASTER);
}

static void test_luck_can_hide_a_change(void)
{
    g_autoptr(LayoutStudy) study =
        investigate((World){.code = 0.08, .luck = -0.08, .layouts = 0.01, .noise = 0.01}, 12, 1);
    g_assert_cmpint(study->as_built.word, ==, VERDICT_SAME);
    g_assert_cmpint(study->across.word, ==, VERDICT_SLOWER);
    g_assert_true(study->layout_matters);
}

static void test_spread_is_split_despite_drift(void)
{
    g_autoptr(LayoutStudy) study =
        investigate((World){.layouts = 0.05, .noise = 0.02, .drift = 0.1}, 200, 1);
    g_assert_cmpfloat_with_epsilon(study->spread.layout, 0.05, 0.01);
    g_assert_cmpfloat_with_epsilon(study->spread.noise, 0.02, 0.004);
    g_assert_cmpfloat(study->spread.placement, <, 0.01);
}

static void test_rare_slow_layouts_are_seen(void)
{
    guint same = 0, unseen = 0;
    for (guint seed = 1; seed <= TRIALS; seed++) {
        g_autoptr(LayoutStudy) study =
            investigate((World){.luck = -0.4, .rare = 0.4, .noise = 0.003}, 0, seed);
        same += study->across.word == VERDICT_SAME;
        unseen += study->spread.layout == 0;
    }
    g_assert_cmpuint(same, <=, 1);
    g_assert_cmpuint(unseen, <=, 1);
}

/* Copies of this program, of which NEW's is slower as it lies, or always. */
typedef struct {
    Sampler interface;
    char *files[2][2];
    bool always;
    double now_s;
} Copies;

static bool run_copy(Sampler *self, Subject *subject, const Conditions *conditions,
                     LaunchResult *result, G_GNUC_UNUSED GError **error)
{
    Copies *copies = (Copies *)self;
    bool slow = g_str_equal(subject->label, "NEW") && (copies->always || !conditions->placement);
    result->observation = observation_blank();
    result->observation.values[METRIC_WALL] =
        (slow ? 0.033 : 0.03) + 1e-4 * sin(copies->now_s * 1e4);
    copies->now_s += result->observation.values[METRIC_WALL];
    return true;
}

static char *const *files_of_copy(Sampler *self, Subject *subject)
{
    return ((Copies *)self)->files[g_str_equal(subject->label, "NEW")];
}

static double clock_of_copies(Sampler *self)
{
    return ((Copies *)self)->now_s;
}

static bool blames_placement(char *old_file, char *new_file, bool always)
{
    Copies copies = {{.run = run_copy, .code_files = files_of_copy, .now_s = clock_of_copies},
                     {{old_file}, {new_file}},
                     always};
    g_autoptr(Subject) before = fixture_subject("OLD"), after = fixture_subject("NEW");
    g_autoptr(gsl_rng) rng = random_new(1);
    Lab lab = {&copies.interface, rng, policy_default()};
    g_autoptr(Comparison) fresh = comparison_new(&lab, (Subject *[]){before, after}, 2),
                          look = NULL;
    g_assert_true(placement_look(fresh, &look, NULL));
    g_assert_true(comparison_run(fresh, NULL));
    return placement_is_cause(look, &fresh->verdicts[1]);
}

static void test_placement_needs_the_same_code_and_a_difference_that_goes(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_assert_true(blames_placement("/proc/self/exe", self, false));
    g_assert_false(blames_placement("/proc/self/exe", self, true));
    g_assert_false(blames_placement("/bin/sh", self, false));
    g_assert_false(blames_placement(self, self, false));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/layout/luck-is-layout", test_luck_is_layout);
    g_test_add_func("/layout/work-is-code", test_work_is_code);
    g_test_add_func("/layout/unit", test_the_layout_is_the_unit);
    g_test_add_func("/layout/both-causes", test_both_causes_share_the_difference);
    g_test_add_func("/layout/hidden-change", test_luck_can_hide_a_change);
    g_test_add_func("/layout/rare", test_rare_slow_layouts_are_seen);
    g_test_add_func("/layout/spread", test_spread_is_split_despite_drift);
    g_test_add_func("/layout/placement",
                    test_placement_needs_the_same_code_and_a_difference_that_goes);
    return g_test_run();
}
