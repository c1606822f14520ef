#include "stats/humps.h"

#include "stats/summary.h"
#include <glib.h>
#include <gsl/gsl_sort.h>
#include <math.h>

enum { MIN_HUMP = 4, MIN_COUNT = 16 };

/* Otsu 1979: the cut that leaves most variance between the groups. Far outliers are clipped
 * first, or one of them would be a group. */
static size_t best_cut(const double *sorted, size_t count)
{
    size_t least = MAX(MIN_HUMP, count / 12), cut = least;
    double lowest = sorted[least - 1], highest = sorted[count - least];
    double total = 0, below = 0, best = -1;
    for (size_t i = 0; i < count; i++)
        total += CLAMP(sorted[i], lowest, highest);
    for (size_t size = 1; size <= count - least; size++) {
        below += CLAMP(sorted[size - 1], lowest, highest);
        double gap = (total - below) / (count - size) - below / size;
        double between = gap * gap * size * (count - size);
        if (size >= least && between > best) {
            best = between;
            cut = size;
        }
    }
    return cut;
}

static size_t count_near(const double *values, size_t count, double centre, double reach)
{
    size_t near = 0;
    for (size_t i = 0; i < count; i++)
        near += fabs(values[i] - centre) <= reach;
    return near;
}

bool humps_find(const double *values, size_t count, Humps *humps)
{
    if (count < MIN_COUNT)
        return false;
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    gsl_sort(sorted, 1, count);
    size_t cut = best_cut(sorted, count);
    *humps =
        (Humps){median_of(sorted, cut), median_of(sorted + cut, count - cut), (double)cut / count};

    /* A long tail can be cut in two as well, but has no valley. Counts are taken as Poisson. */
    double gap = humps->high - humps->low, reach = gap / 5;
    double valley = count_near(sorted, count, humps->low + gap / 2, reach);
    double smaller = MIN(count_near(sorted, count, humps->low, reach),
                         count_near(sorted, count, humps->high, reach));
    return gap > 0.05 * humps->low && smaller >= MIN_HUMP && smaller >= 3 * valley &&
           smaller - valley >= 2 * sqrt(smaller + valley);
}
