#include "stats/steady.h"

#include "stats/settling.h"
#include "stats/summary.h"
#include <math.h>

const char *shape_name(Shape shape)
{
    static const char *const names[] = {"flat", "warmup", "slowdown", "unsteady"};
    return names[shape];
}

Times times_of(const GArray *values)
{
    return (Times){(const double *)values->data, values->len};
}

Times times_slice(Times times, guint start, guint end)
{
    end = MIN(end, times.count);
    start = MIN(start, end);
    return (Times){times.values + start, end - start};
}

double times_sum(Times times)
{
    double sum = 0;
    for (guint i = 0; i < times.count; i++)
        sum += times.values[i];
    return sum;
}

double times_median(Times times)
{
    return median_of(times.values, times.count);
}

/* The standard deviation of the log levels of a series' quarters. */
static double wander_of(Times times)
{
    double levels[4];
    guint parts = MIN(times.count, G_N_ELEMENTS(levels)), length = times.count / parts;
    for (guint i = 0; i < parts; i++)
        levels[i] = log_ratio(1, times_median(times_slice(times, i * length, (i + 1) * length)));
    return parts > 1 ? summary_of(levels, parts).stddev : INFINITY;
}

Spread spread_of(const Times *processes, guint count, double tolerance)
{
    g_autofree double *levels = g_new(double, count), *wanders = g_new(double, count);
    guint known = 0;
    for (guint p = 0; p < count; p++) {
        if (processes[p].count == 0)
            continue;
        levels[known] = times_median(processes[p]);
        wanders[known++] = wander_of(processes[p]);
    }
    /* Quantiles, so that one disturbed process among many says nothing. */
    double distance = log_ratio(quantile_of(levels, known, 0.1), quantile_of(levels, known, 0.9));
    Summary all = summary_of(levels, known);
    return (Spread){all.min, all.max,
                    distance > log1p(tolerance) && distance > 6 * median_of(wanders, known)};
}

static GArray *typical_times(const Times *processes, guint count)
{
    g_autofree double *column = g_new(double, count);
    for (guint p = 0; p < count; p++)
        column[p] = processes[p].count;
    guint length = (guint)quantile_of(column, count, 0.25);
    GArray *typical = g_array_sized_new(false, false, sizeof(double), length);
    for (guint i = 0; i < length; i++) {
        guint known = 0;
        for (guint p = 0; p < count; p++)
            if (i < processes[p].count)
                column[known++] = processes[p].values[i];
        /* Of two, the mean would carry the noise of both; and noise only ever adds time. */
        double median = known == 2 ? fmin(column[0], column[1]) : median_of(column, known);
        g_array_append_val(typical, median);
    }
    return typical;
}

/* The split that leaves the fewest values on the wrong side of the middle of two levels. Counting
 * them, not summing squares, keeps stalls from moving it. */
static guint fit_step(Times times, guint from, double before, double after)
{
    double middle = sqrt(before * after);
    guint best = from;
    long gain = 0, most = 0;
    for (guint i = from; i + 1 < times.count; i++) {
        gain += (times.values[i] > middle) == (before > after) ? 1 : -1;
        if (gain > most) {
            most = gain;
            best = i + 1;
        }
    }
    return best;
}

/* Where one process took the step that the processes agree on. Timers and background compilers
 * make that another iteration in each, and some may never take it. */
static Course own_step(Times times, const Settling *side, Times typical)
{
    guint tail = (side->steady_from + typical.count) / 2, start = side->last_step_from;
    double after = times_median(times_slice(times, tail, G_MAXUINT));
    if (isnan(after))
        return (Course){SHAPE_UNSTEADY, times.count};
    double height = log_ratio(times_median(times_slice(typical, tail, G_MAXUINT)),
                              times_median(times_slice(typical, start, side->steady_from)));
    guint from = fit_step(times, start, after * exp(height), after);
    if (from == start) /* it stepped sooner than the others, if at all */
        from = fit_step(times, 0, after * exp(height), after);
    return (Course){from ? side->shape : SHAPE_FLAT, from};
}

static void follow_step(Steadiness *result, const Times *processes, const Settling *side)
{
    g_autofree double *steps = g_new(double, result->courses->len);
    Times typical = times_of(result->typical);
    guint stepped = 0;
    for (guint p = 0; p < result->courses->len; p++) {
        Course *course = &g_array_index(result->courses, Course, p);
        *course = own_step(processes[p], side, typical);
        if (course->shape == side->shape)
            steps[stepped++] = course->steady_from;
    }
    if (stepped > 0)
        result->side.steady_from = MIN(lround(median_of(steps, stepped)), result->typical->len - 1);
}

/* With no change in common, a change in one process is noise, unless hardly any of them rests. */
static void follow_flat(Steadiness *result, const Times *processes)
{
    guint count = result->courses->len, restless = 0;
    for (guint p = 0; p < count; p++) {
        Course *course = &g_array_index(result->courses, Course, p);
        course->shape = settling_of(processes[p], &processes[p], 1).shape;
        restless += course->shape == SHAPE_UNSTEADY;
    }
    bool unsteady = count >= 3 && 5 * restless >= 4 * count;
    if (unsteady)
        result->side = (Course){SHAPE_UNSTEADY, result->typical->len / 2};
    for (guint p = 0; p < count; p++) {
        Course *course = &g_array_index(result->courses, Course, p);
        bool changed = course->shape != SHAPE_FLAT;
        *course = result->side;
        course->disturbed = changed && !unsteady;
    }
}

static void measure_levels(Steadiness *result, const Times *processes)
{
    guint count = result->courses->len;
    g_autofree Times *steady = g_new(Times, count);
    for (guint p = 0; p < count; p++) {
        Course *course = &g_array_index(result->courses, Course, p);
        steady[p] = times_slice(processes[p], course->steady_from, G_MAXUINT);
        course->level = times_median(steady[p]);
    }
    Times typical = times_of(result->typical);
    result->side.level = times_median(times_slice(typical, result->side.steady_from, G_MAXUINT));
    result->spread = spread_of(steady, count, STEADY_TOLERANCE);
}

Steadiness *steadiness_of(const Times *processes, guint count)
{
    Steadiness *result = g_new0(Steadiness, 1);
    result->typical = typical_times(processes, count);
    Times typical = times_of(result->typical);
    Settling side = settling_of(typical, processes, count);
    result->side = (Course){side.shape, side.steady_from};
    result->still_changing = side.still_changing;
    result->courses = g_array_sized_new(false, false, sizeof(Course), count);
    for (guint p = 0; p < count; p++)
        g_array_append_val(result->courses, result->side);
    if (count > 1 && side.shape == SHAPE_FLAT)
        follow_flat(result, processes);
    else if (count > 1 && side.shape != SHAPE_UNSTEADY)
        follow_step(result, processes, &side);
    measure_levels(result, processes);
    return result;
}

void steadiness_free(Steadiness *steadiness)
{
    if (!steadiness)
        return;
    g_array_unref(steadiness->courses);
    g_array_unref(steadiness->typical);
    g_free(steadiness);
}
