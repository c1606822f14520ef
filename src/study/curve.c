#include "study/curve.h"

#include "stats/summary.h"

Curve *curve_new(guint side, const char *label)
{
    Curve *curve = g_new(Curve, 1);
    *curve = (Curve){NULL, g_strdup(label), side, laps_new(),
                     g_array_new(false, false, sizeof(guint64))};
    return curve;
}

void curve_free(Curve *curve)
{
    g_free(curve->name);
    g_free(curve->label);
    g_ptr_array_unref(curve->laps);
    g_array_unref(curve->keys);
    steadiness_free(curve->steadiness);
    g_clear_pointer(&curve->methods, g_ptr_array_unref);
    g_free(curve);
}

void curve_add(Curve *curve, Lap *lap, guint run)
{
    guint64 key = (guint64)run << 32;
    if (curve->keys->len > 0)
        key = MAX(key, g_array_index(curve->keys, guint64, curve->keys->len - 1) + 1);
    g_ptr_array_add(curve->laps, lap);
    g_array_append_val(curve->keys, key);
}

Times lap_times(const Lap *lap)
{
    return times_of(lap->seconds);
}

void curve_classify(Curve *curve)
{
    if (curve->steadiness && curve->steadiness->courses->len == curve->laps->len)
        return;
    g_autofree Times *processes = g_new(Times, curve->laps->len);
    for (guint p = 0; p < curve->laps->len; p++)
        processes[p] = lap_times(curve->laps->pdata[p]);
    steadiness_free(curve->steadiness);
    curve->steadiness = steadiness_of(processes, curve->laps->len);
}

Times curve_typical(const Curve *curve)
{
    return times_of(curve->steadiness->typical);
}

const Course *curve_course(const Curve *curve, guint process)
{
    return &g_array_index(curve->steadiness->courses, Course, process);
}

double curve_elapsed_s(const Curve *curve, guint iterations)
{
    g_autofree double *sums = g_new0(double, curve->laps->len);
    for (guint p = 0; p < curve->laps->len; p++) {
        const GArray *details = ((const Lap *)curve->laps->pdata[p])->details;
        for (guint i = 0; i < MIN(iterations, details->len); i++)
            sums[p] += g_array_index(details, Iteration, i).span_s;
    }
    return median_of(sums, curve->laps->len);
}

double curve_excess_s(const Curve *curve, guint from, guint to)
{
    Times part = times_slice(curve_typical(curve), from, to);
    return times_sum(part) - part.count * curve->steadiness->side.level;
}

double curve_rounding(const Curve *curve)
{
    const Lap *lap = curve->laps->pdata[0];
    Times steady = times_slice(lap_times(lap), curve_course(curve, 0)->steady_from, G_MAXUINT);
    double level = times_median(steady);
    guint alike = 0;
    for (guint i = 0; i < steady.count; i++)
        alike += steady.values[i] == level;
    return 5 * alike > 4 * steady.count ? lap->last_digit / 2 : 0;
}
