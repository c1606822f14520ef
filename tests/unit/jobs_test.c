#include "measure/jobs.h"
#include "study/compare.h"
#include "support/fixture.h"
#include "support/simulated.h"

enum { WIDTH = 3, JOBS = 20 };

/* Each machine is ten times as slow as the last, so a pair split over two would show. */
static double run_on(const Subject *subject, G_GNUC_UNUSED double now_s, gsl_rng *rng, void *data)
{
    double work = g_str_equal(subject->label, "NEW") ? 1.5 : 1;
    return *(double *)data * work * (1 + gsl_ran_flat(rng, 0, 0.01));
}

typedef struct {
    Sampler *ran_on[JOBS];
    double ratios[JOBS];
    gint arrived;
    guint failing;
} Outcomes;

static bool compare_job(const Lab *lab, guint index, void *data, GError **error)
{
    Outcomes *outcomes = data;
    g_atomic_int_inc(&outcomes->arrived);
    while (g_atomic_int_get(&outcomes->arrived) < WIDTH)
        g_usleep(100); /* passes only if the first jobs run at once */
    if (index >= outcomes->failing)
        return fail(error, "it failed");
    g_autoptr(Subject) before = fixture_subject("OLD");
    g_autoptr(Subject) after = fixture_subject("NEW");
    g_autoptr(Comparison) comparison = compare_two(lab, before, after, error);
    outcomes->ran_on[index] = lab->sampler;
    outcomes->ratios[index] = comparison->verdicts[1].ratio;
    return true;
}

static void test_jobs_spread_and_stop(void)
{
    double speeds[WIDTH] = {0.001, 0.01, 0.1};
    Sampler *members[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        members[i] = sampler_new_simulated(run_on, &speeds[i], i + 1);
    g_autoptr(gsl_rng) rng = random_new(1);
    g_autoptr(Sampler) pool = sampler_new_pool(members, WIDTH, rng);
    Lab lab = {pool, rng, policy_default()};
    g_assert_cmpuint(jobs_width(&lab), ==, WIDTH);

    Outcomes outcomes = {.failing = JOBS};
    g_assert_true(jobs_run(&lab, JOBS, compare_job, &outcomes, NULL));
    for (int i = 0; i < JOBS; i++)
        g_assert_cmpfloat_with_epsilon(outcomes.ratios[i], 1.5, 0.02);
    for (int i = 0; i < WIDTH; i++)
        g_assert_true(outcomes.ran_on[i] == members[i]);

    outcomes = (Outcomes){.failing = 0};
    g_autoptr(GError) error = NULL;
    g_assert_false(jobs_run(&lab, JOBS, compare_job, &outcomes, &error));
    g_assert_cmpstr(error->message, ==, "it failed");
    g_assert_cmpint(outcomes.arrived, ==, WIDTH);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jobs/spread-and-stop", test_jobs_spread_and_stop);
    return g_test_run();
}
