#include "study/trend_order.h"

#include "stats/summary.h"
#include <math.h>

static int by_time(gconstpointer a, gconstpointer b)
{
    double left = ((const Reading *)a)->commit->time, right = ((const Reading *)b)->commit->time;
    return (left > right) - (left < right);
}

static int by_rank(gconstpointer a, gconstpointer b)
{
    guint left = ((const Reading *)a)->commit->rank, right = ((const Reading *)b)->commit->rank;
    return (left > right) - (left < right);
}

static bool each_commit_is_newer(const GArray *readings)
{
    const Reading *all = (const Reading *)readings->data;
    for (guint i = 1; i < readings->len; i++)
        if (all[i].commit->index <= all[i - 1].commit->index)
            return false;
    return true;
}

static GArray *merge_repeats(GArray *readings)
{
    if (each_commit_is_newer(readings))
        return g_array_copy(readings);
    GArray *points = g_array_new(false, false, sizeof(Reading));
    g_autoptr(GHashTable) repeats =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < readings->len; i++) {
        const Reading *reading = &g_array_index(readings, Reading, i);
        GArray *values = g_hash_table_lookup(repeats, reading->commit);
        if (!values) {
            values = g_array_new(false, false, sizeof(double));
            g_hash_table_insert(repeats, reading->commit, values);
            g_array_append_vals(points, reading, 1);
        }
        g_array_append_vals(values, &reading->value, 1);
    }
    for (guint i = 0; i < points->len; i++) {
        Reading *point = &g_array_index(points, Reading, i);
        const GArray *values = g_hash_table_lookup(repeats, point->commit);
        if (values->len > 1)
            point->value = median_of((const double *)values->data, values->len);
    }
    return points;
}

GArray *series_points(const HistorySeries *series)
{
    GArray *points = merge_repeats(series->readings);
    Reading *all = (Reading *)points->data;
    bool dated = true;
    for (guint i = 0; i < points->len; i++)
        dated &= !isnan(all[i].commit->time);
    if (dated)
        g_array_sort(points, by_time); /* stable */

    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(Reading));
    for (guint i = 0; i < points->len; i++)
        if (all[i].commit->rank)
            g_array_append_val(ranked, all[i]);
    g_array_sort(ranked, by_rank);
    for (guint i = 0, next = 0; i < points->len; i++)
        if (all[i].commit->rank)
            all[i] = g_array_index(ranked, Reading, next++);
    return points;
}
