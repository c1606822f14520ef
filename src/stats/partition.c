/* Functional pruning with a bounded loss: Fearnhead and Rigaill, "Changepoint detection in the
 * presence of outliers", JASA 2019. The best cost so far is kept as a function of the last level,
 * made of parabolas. Unlike PELT's candidates, these stay few on a series that never changes. */
#include "stats/partition.h"

#include <math.h>
#include <stdbool.h>

/* weight * (level - centre)² + floor, for levels in [low, high). */
typedef struct {
    double low, high;
    double weight, centre, floor;
    guint start; /* of the last segment */
} Parabola;

typedef struct {
    Parabola *parts;
    guint count, capacity;
} Cost;

/* Each step cuts every parabola into three at most. */
static void cost_prepare(Cost *to, const Cost *from)
{
    to->count = 0;
    if (to->capacity < 3 * from->count) {
        to->capacity = 6 * from->count;
        to->parts = g_renew(Parabola, to->parts, to->capacity);
    }
}

static inline void cost_append(Cost *cost, const Parabola *parabola, double low, double high)
{
    if (low < high) {
        Parabola *part = &cost->parts[cost->count++];
        *part = *parabola;
        part->low = low;
        part->high = high;
    }
}

static void add_point(Cost *to, const Cost *from, double value, double noise)
{
    /* Cuts are snapped to a grid; otherwise their number grows as the root of the length. */
    double grid = ldexp(1, ilogb(noise) - 2);
    double near = ceil((value - PARTITION_CLIP * noise) / grid) * grid;
    double far = floor((value + PARTITION_CLIP * noise) / grid) * grid;
    double weight = 1 / (noise * noise);

    cost_prepare(to, from);
    for (guint i = 0; i < from->count; i++) {
        const Parabola *old = &from->parts[i];
        Parabola outlier = *old, inlier = *old;
        outlier.floor += PARTITION_CLIP * PARTITION_CLIP;
        double distance = value - old->centre, share = weight / (old->weight + weight);
        inlier.weight += weight;
        inlier.centre += share * distance;
        inlier.floor += old->weight * share * distance * distance;
        cost_append(to, &outlier, old->low, MIN(old->high, near));
        cost_append(to, &inlier, MAX(old->low, near), MIN(old->high, far));
        cost_append(to, &outlier, MAX(old->low, far), old->high);
    }
}

static double cost_minimum(const Cost *cost, guint *start)
{
    double best = INFINITY;
    for (guint i = 0; i < cost->count; i++) {
        const Parabola *part = &cost->parts[i];
        double distance = CLAMP(part->centre, part->low, part->high) - part->centre;
        double lowest = part->floor + part->weight * distance * distance;
        if (lowest < best) {
            best = lowest;
            *start = part->start;
        }
    }
    return best;
}

static inline void append_fresh(Cost *cost, const Parabola *fresh, double low, double high)
{
    if (low < high && cost->count && cost->parts[cost->count - 1].start == fresh->start)
        cost->parts[cost->count - 1].high = high;
    else
        cost_append(cost, fresh, low, high);
}

/* Wherever going on costs more than `ceiling`, a new segment starts at `next` instead. */
static void allow_change(Cost *to, const Cost *from, double ceiling, guint next)
{
    Parabola fresh = {.floor = ceiling, .start = next};
    cost_prepare(to, from);
    for (guint i = 0; i < from->count; i++) {
        const Parabola *old = &from->parts[i];
        /* Ties go to the later start, so that a spike just before a change is no part of it. */
        double room = ceiling - old->floor - 1e-6;
        if (room <= 0) {
            append_fresh(to, &fresh, old->low, old->high);
            continue;
        }
        double reach = old->weight > 0 ? sqrt(room / old->weight) : INFINITY;
        double low = old->centre - reach, high = old->centre + reach;
        append_fresh(to, &fresh, old->low, MIN(old->high, low));
        cost_append(to, old, MAX(old->low, low), MIN(old->high, high));
        append_fresh(to, &fresh, MAX(old->low, high), old->high);
    }
}

static GArray *trace_back(const guint *last_start, guint count)
{
    guint pieces = 0;
    for (guint end = count; end > 0; end = last_start[end - 1])
        pieces++;
    GArray *starts = g_array_set_size(g_array_new(false, false, sizeof(guint)), pieces);
    for (guint end = count; end > 0; end = last_start[end - 1])
        g_array_index(starts, guint, --pieces) = last_start[end - 1];
    return starts;
}

GArray *partition_optimally(const double *values, const double *noise, guint count, double penalty)
{
    g_autofree guint *last_start = g_new0(guint, count);
    Cost before = {g_new(Parabola, 1), 1, 1}, after = {0};
    before.parts[0] = (Parabola){.low = -INFINITY, .high = INFINITY};
    for (guint i = 0; i < count; i++) {
        add_point(&after, &before, values[i], noise[i]);
        allow_change(&before, &after, cost_minimum(&after, &last_start[i]) + penalty, i + 1);
    }
    g_free(before.parts);
    g_free(after.parts);
    return trace_back(last_start, count);
}
