#include "stats/changepoint.h"
#include "stats/random.h"
#include <math.h>

#define SEGMENT(segments, index) (&g_array_index(segments, Segment, index))
enum { LENGTH = 300, MOST_STEPS = 3 };
static const ChangeRule usual = {.tolerance = 0.02};

/* Student's t with three degrees of freedom at a scale of 1.5%; 2% of points are tall spikes. */
static double noisy(gsl_rng *rng, double level)
{
    double spike = gsl_rng_uniform(rng) < 0.02 ? gsl_ran_flat(rng, 1.1, 2) : 1;
    return level * exp(0.015 * gsl_ran_tdist(rng, 3)) * spike;
}

static void fill_with_steps(gsl_rng *rng, double *values, guint *steps, guint step_count)
{
    for (guint i = 0; i < step_count; i++)
        steps[i] = 20 + i * 90 + gsl_rng_uniform_int(rng, 70);
    double level = 0.004;
    for (guint i = 0, next = 0; i < LENGTH; i++) {
        if (next < step_count && i == steps[next]) {
            level *= gsl_rng_uniform(rng) < 0.5 ? 1.05 : 1 / 1.05;
            next++;
        }
        values[i] = noisy(rng, level);
    }
}

static void test_steps_in_heavy_tailed_noise(void)
{
    g_autoptr(gsl_rng) rng = random_new(1);
    double planted = 0, found = 0, right = 0, placed = 0, covered = 0;
    for (guint trial = 0; trial < 800; trial++) {
        double values[LENGTH];
        guint steps[MOST_STEPS], step_count = trial % (MOST_STEPS + 1);
        fill_with_steps(rng, values, steps, step_count);
        g_autoptr(GArray) segments = changepoint_segments(values, LENGTH, usual);
        planted += step_count;
        found += segments->len - 1;
        for (guint j = 0; j < step_count; j++)
            for (guint i = 1; i < segments->len; i++) {
                const Segment *after = SEGMENT(segments, i);
                if (abs((int)after->start - (int)steps[j]) > 2)
                    continue;
                Interval ratio = segment_ratio(after - 1, after, 0.05);
                double truth = ratio.estimate > 1 ? 1.05 : 1 / 1.05;
                covered += ratio.low <= truth && truth <= ratio.high;
                placed += after->earliest <= steps[j] && steps[j] <= after->latest;
                right++;
                break;
            }
    }
    double f1 = 2 * right / (planted + found);
    g_test_message("F1 %.3f (%g right, %g found, %g planted); size covered %.3f, place %.3f", f1,
                   right, found, planted, covered / right, placed / right);
    g_assert_cmpfloat(f1, >=, 0.95);
    g_assert_cmpfloat(covered / right, >=, 0.93);
    g_assert_cmpfloat(placed / right, >=, 0.95);
}

typedef double Noise(gsl_rng *rng, guint index, double *state);

static double spiky(gsl_rng *rng, G_GNUC_UNUSED guint index, G_GNUC_UNUSED double *state)
{
    return noisy(rng, 1);
}

static double wandering(gsl_rng *rng, G_GNUC_UNUSED guint index, double *state)
{
    *state = 0.5 * *state + gsl_ran_gaussian(rng, 0.013);
    return exp(*state);
}

static double getting_noisier(gsl_rng *rng, guint index, G_GNUC_UNUSED double *state)
{
    return exp(gsl_ran_gaussian(rng, index < 200 ? 0.005 : 0.05));
}

static double coarse_clock(gsl_rng *rng, G_GNUC_UNUSED guint index, G_GNUC_UNUSED double *state)
{
    return round(10.3 + gsl_ran_gaussian(rng, 0.4));
}

static double bursts(gsl_rng *rng, guint index, G_GNUC_UNUSED double *state)
{
    return noisy(rng, index % 100 >= 40 && index % 100 < 55 ? 1.6 : 1);
}

static void test_flat_series_stay_flat(void)
{
    Noise *const kinds[] = {spiky, wandering, getting_noisier, coarse_clock, bursts};
    g_autoptr(gsl_rng) rng = random_new(2);
    for (guint kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        guint alarms = 0;
        for (guint trial = 0; trial < 200; trial++) {
            double values[LENGTH], state = 0;
            for (guint i = 0; i < LENGTH; i++)
                values[i] = kinds[kind](rng, i, &state);
            ChangeRule rule = {.tolerance = 0.02, .max_burst = kinds[kind] == bursts ? 25 : 0};
            g_autoptr(GArray) segments = changepoint_segments(values, LENGTH, rule);
            alarms += segments->len > 1;
        }
        g_test_message("noise of kind %u: %u alarms in 200", kind, alarms);
        g_assert_cmpuint(alarms, <=, 10);
    }
}

static void test_exact_values(void)
{
    double values[40];
    for (guint i = 0; i < 40; i++)
        values[i] = i < 10 ? 0 : i < 20 ? 100 : i < 30 ? 101 : 104;
    g_autoptr(GArray) coarse = changepoint_segments(values, 40, usual);
    g_assert_cmpuint(coarse->len, ==, 3);
    g_assert_cmpuint(SEGMENT(coarse, 1)->start, ==, 10);
    g_assert_cmpuint(SEGMENT(coarse, 2)->start, ==, 30);
    g_assert_cmpfloat(SEGMENT(coarse, 2)->level, ==, 104);
    g_autoptr(GArray) fine = changepoint_segments(values, 40, (ChangeRule){0});
    g_assert_cmpuint(fine->len, ==, 4);
}

static void test_unit_does_not_matter(void)
{
    g_autoptr(gsl_rng) rng = random_new(3);
    double seconds[LENGTH], nanoseconds[LENGTH];
    guint steps[MOST_STEPS];
    fill_with_steps(rng, seconds, steps, MOST_STEPS);
    for (guint i = 0; i < LENGTH; i++)
        nanoseconds[i] = seconds[i] * 1e9;
    g_autoptr(GArray) small = changepoint_segments(seconds, LENGTH, usual);
    g_autoptr(GArray) large = changepoint_segments(nanoseconds, LENGTH, usual);
    g_assert_cmpuint(small->len, ==, MOST_STEPS + 1);
    g_assert_cmpuint(large->len, ==, small->len);
    for (guint i = 0; i < small->len; i++)
        g_assert_cmpuint(SEGMENT(small, i)->start, ==, SEGMENT(large, i)->start);
}

static void test_segments_always_cover_the_series(void)
{
    const double odd[] = {0, -1, 1, 1, 1, 2, 1e-300, 1e300, -1e300, 5e-324};
    g_autoptr(gsl_rng) rng = random_new(4);
    for (guint trial = 0; trial < 1000; trial++) {
        double values[100], value = 1;
        guint count = trial % 100, end = 0;
        for (guint i = 0; i < count; i++) {
            if (gsl_rng_uniform_int(rng, 1 + trial % 13) == 0)
                value = odd[gsl_rng_uniform_int(rng, G_N_ELEMENTS(odd))];
            values[i] = value;
        }
        g_autoptr(GArray) segments = changepoint_segments(values, count, (ChangeRule){0.02, 8});
        for (guint i = 0; i < segments->len; i++) {
            g_assert_cmpuint(SEGMENT(segments, i)->start, ==, end);
            g_assert_cmpuint(SEGMENT(segments, i)->end, >, end);
            end = SEGMENT(segments, i)->end;
        }
        g_assert_cmpuint(end, ==, count);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/changepoint/steps", test_steps_in_heavy_tailed_noise);
    g_test_add_func("/changepoint/flat", test_flat_series_stay_flat);
    g_test_add_func("/changepoint/exact", test_exact_values);
    g_test_add_func("/changepoint/unit", test_unit_does_not_matter);
    g_test_add_func("/changepoint/cover", test_segments_always_cover_the_series);
    return g_test_run();
}
