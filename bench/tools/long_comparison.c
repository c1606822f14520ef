/* usage: long_comparison PAIRS. Judges a simulated comparison that never settles, then writes its
 * report. Prints the seconds that each took. */
#include "explain/compare.h"
#include "report/render.h"
#include "support/fixture.h"
#include "support/simulated.h"
#include <math.h>

static double noisy_run(G_GNUC_UNUSED const Subject *subject, G_GNUC_UNUSED double now_s,
                        gsl_rng *rng, G_GNUC_UNUSED void *data)
{
    return 0.001 * exp(gsl_ran_gaussian(rng, 0.05));
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    g_autoptr(Sampler) sampler = sampler_new_simulated(noisy_run, NULL, 1);
    g_autoptr(gsl_rng) rng = random_new(2);
    g_autoptr(Subject) before = fixture_subject("OLD");
    g_autoptr(Subject) after = fixture_subject("NEW");
    Lab lab = {sampler, rng, policy_default()};
    lab.policy.max_pairs = atol(argv[1]);
    lab.policy.max_time_s = INFINITY;
    lab.policy.precision = 1e-9;

    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(Comparison) comparison = compare_two(&lab, before, after, NULL);
    double judging_s = g_timer_elapsed(timer, NULL);
    g_autoptr(Report) report = report_new();
    g_autoptr(GString) text = g_string_new(NULL);
    explain_comparison(report, comparison);
    render_terminal(report, 0, (TerminalStyle){80}, text);
    printf("%f %f\n", judging_s, g_timer_elapsed(timer, NULL) - judging_s);
    return 0;
}
