/* usage: classify ITERATIONS STEP   Prints the milliseconds that it takes to classify ten processes
 * whose times drop at iteration STEP (0 for never), then the class and the start of the steady
 * state. */
#include "stats/random.h"
#include "stats/steady.h"

#include <math.h>
#include <stdio.h>

enum { PROCESSES = 10, REPEATS = 5 };

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    guint length = strtoul(argv[1], NULL, 10), step = strtoul(argv[2], NULL, 10);
    g_autoptr(gsl_rng) rng = random_new(1);
    g_autofree double *values = g_new(double, (size_t)PROCESSES *length);
    Times processes[PROCESSES];
    for (size_t i = 0; i < (size_t)PROCESSES * length; i++) {
        values[i] = (i % length < step ? 2e-3 : 1e-3) * gsl_ran_lognormal(rng, 0, 0.03);
        processes[i / length] = (Times){values + i / length * length, length};
    }
    double best_ms = INFINITY;
    Course side = {0};
    for (guint i = 0; i < REPEATS; i++) {
        gint64 start_us = g_get_monotonic_time();
        g_autoptr(Steadiness) result = steadiness_of(processes, PROCESSES);
        best_ms = fmin(best_ms, (g_get_monotonic_time() - start_us) / 1e3);
        side = result->side;
    }
    printf("%.1f %s %u\n", best_ms, shape_name(side.shape), side.steady_from);
    return 0;
}
