#include "study/trend.h"

#include "study/trend_order.h"
#include <math.h>

#define FEWEST_FOR_SIZE 8
#define LONGEST_SPIKE 4
#define LONGEST_SLOPE 100 /* steps */
#define SEGMENT(trend, index) (&g_array_index((trend)->segments, Segment, index))

static guint length_of(const Segment *segment)
{
    return segment->end - segment->start;
}

typedef struct {
    double from, to;  /* where the line is at the first level and at the last */
    guint start, end; /* the points that judge it */
} Slope;

/* How much worse the line fits than the steps, in units of the misfit of one point. */
static double excess_misfit(const double *values, const Segment *first, const Segment *last,
                            Slope slope)
{
    double rise = last->level - first->level, line_misfit = 0, step_misfit = 0;
    const Segment *own = first;
    for (guint i = slope.start; i < slope.end; i++) {
        own += i >= own->end;
        double line = first->level + rise * (i + 0.5 - slope.from) / (slope.to - slope.from);
        line_misfit += fmin(1, pow((values[i] - line) / rise, 2));
        step_misfit += fmin(1, pow((values[i] - own->level) / rise, 2));
    }
    return (line_misfit - step_misfit) / step_misfit * (slope.end - slope.start);
}

static bool rises_after(const Segment *segment)
{
    return segment[1].level > segment->level;
}

/* Whether the steps from `first` to `last`, which go one way, are pieces of a slope: a short one
 * between flat stretches, or one that runs through all of these segments. */
static bool is_slope(const double *values, const Segment *first, const Segment *last)
{
    long steps = last - first;
    guint shorter = MIN(length_of(first), length_of(last));
    guint reach = steps == 1 ? shorter / 2 : MIN(shorter, length_of(first + 1) / 2);
    if (steps == 1 && reach < 8)
        return false;
    guint start = first->end - reach, end = last->start + reach;
    Slope near = {start, end, start, end};
    Slope through = {(first->start + first->end) / 2.0, (last->start + last->end) / 2.0,
                     first->start, last->end};
    /* Each further step that was placed to fit gains the misfit of a few points by that alone. */
    double allowed = 9.0 * steps - 12;
    return excess_misfit(values, first, last, near) < allowed ||
           excess_misfit(values, first, last, through) < allowed;
}

/* The segment in which a slope that starts in `first` ends, or else the next one. */
static const Segment *slope_end(const double *values, const Segment *first, const Segment *newest)
{
    const Segment *turn = first + 1, *last = first + 1;
    while (turn < newest && turn - first < LONGEST_SLOPE && rises_after(turn) == rises_after(first))
        turn++;
    if (turn > last && is_slope(values, first, turn))
        return turn;
    while (last < turn && is_slope(values, last - 1, last + 1))
        last++;
    return last;
}

static Change change_between(const Trend *trend, const Segment *before, const Segment *after,
                             TrendRule rule)
{
    return (Change){
        .index = after->start,
        .earliest = after->earliest,
        .latest = after->latest,
        .before = before->level,
        .after = after->level,
        .ratio = segment_ratio(before, after, rule.alpha),
        .worse = (after->level > before->level) != trend->series->measure.higher_is_better,
        .provisional = after->end == trend->count && length_of(after) < TREND_LASTING_POINTS,
        .undoes = -1,
    };
}

/* The first or the last of the finer levels that the threshold has joined into `whole`. */
static Segment finer_edge(const double *values, const Segment *whole, bool last, double threshold)
{
    g_autoptr(GArray) finer =
        changepoint_segments(values + whole->start, length_of(whole), (ChangeRule){threshold / 4});
    Segment edge = g_array_index(finer, Segment, last ? finer->len - 1 : 0);
    return length_of(&edge) >= FEWEST_FOR_SIZE ? edge : *whole;
}

/* Steps below the threshold, earlier or later, are no part of this one's size. */
static void measure_locally(Change *change, const double *values, const Segment *before,
                            TrendRule rule)
{
    Segment left = finer_edge(values, before, true, rule.threshold);
    Segment right = finer_edge(values, before + 1, false, rule.threshold);
    double share = (right.level - left.level) / (change->after - change->before);
    if (share > 0 && fabs(right.level - left.level) >= rule.threshold * fabs(left.level)) {
        change->before = left.level;
        change->after = right.level;
        change->ratio = segment_ratio(&left, &right, rule.alpha);
    }
}

/* Steps that are parts of one slope become one gradual change. */
static void add_changes(Trend *trend, const double *values, TrendRule rule)
{
    guint count = trend->segments->len;
    for (guint first = 0, last; first + 1 < count; first = last) {
        const Segment *before = SEGMENT(trend, first);
        const Segment *after = slope_end(values, before, SEGMENT(trend, count - 1));
        last = first + (after - before);
        Change change = change_between(trend, before, after, rule);
        if (last > first + 1 || is_slope(values, before, after)) {
            change.gradual = true;
            change.index = SEGMENT(trend, (first + last + 1) / 2)->start;
            change.earliest = before->end - MIN(length_of(before), length_of(before + 1)) / 2;
            change.latest = after->start + MIN(length_of(after), length_of(after - 1)) / 2;
        } else {
            measure_locally(&change, values, before, rule);
        }
        g_array_append_val(trend->changes, change);
    }
}

/* A few points show little of their noise, so allow for more. */
static bool stands_out(const Segment *level, double value, double threshold)
{
    Segment wary = *level;
    wary.noise *= 1 + 14.0 / length_of(level);
    return !segment_admits(&wary, value, threshold);
}

/* Last points that have left the level are too few to make one, but may be the start of one. */
static void split_off_jump(Trend *trend, const double *values, TrendRule rule)
{
    Segment *last = SEGMENT(trend, trend->segments->len - 1);
    bool above = values[trend->count - 1] > last->level;
    guint start = trend->count;
    while (start >= last->start + TREND_FEWEST_POINTS &&
           (values[start - 1] > last->level) == above &&
           stands_out(last, values[start - 1], rule.threshold))
        start--;
    if (start == trend->count)
        return;
    Segment jump = segment_of(values, start, trend->count);
    Change change = change_between(trend, last, &jump, rule);
    change.provisional = true;
    g_array_append_val(trend->changes, change);
    last->end = start;
}

static guint count_spikes(const Trend *trend, const double *values, double threshold)
{
    guint spikes = 0;
    for (guint i = 0; i < trend->segments->len; i++)
        for (guint point = SEGMENT(trend, i)->start; point < SEGMENT(trend, i)->end; point++)
            spikes += stands_out(SEGMENT(trend, i), values[point], threshold);
    return spikes;
}

static bool returns_to(const Change *change, const Change *earlier, double threshold)
{
    double gap = fabs(change->after - earlier->before);
    double smaller =
        fmin(fabs(change->after - change->before), fabs(earlier->after - earlier->before));
    return earlier->worse != change->worse && !earlier->undone &&
           gap <= fmin(smaller / 2, fmax(threshold * fabs(earlier->before), smaller / 10));
}

/* A return to an earlier level leaves nothing of the changes since. */
static void link_returns(Trend *trend, double threshold)
{
    enum { LOOK_BACK = 50 };
    for (guint i = 0; i < trend->changes->len; i++) {
        Change *change = trend_change(trend, i);
        for (guint j = i; j-- > 0 && i - j <= LOOK_BACK && change->undoes < 0;)
            if (returns_to(change, trend_change(trend, j), threshold))
                change->undoes = (int)j;
        for (guint j = change->undoes; change->undoes >= 0 && !change->provisional && j < i; j++)
            trend_change(trend, j)->undone = true;
    }
}

/* One or two odd points at the start are no level, and a change that may be none is no change. */
static GArray *find_levels(const double *values, guint count, TrendRule rule)
{
    GArray *levels =
        changepoint_segments(values, count, (ChangeRule){rule.threshold, LONGEST_SPIKE});
    guint kept = 1;
    for (guint i = 1; i < levels->len; i++) {
        Segment *before = &g_array_index(levels, Segment, kept - 1);
        Segment next = g_array_index(levels, Segment, i);
        Interval ratio = segment_ratio(before, &next, rule.alpha);
        if (next.start >= 3 && !(ratio.low > 0 && ratio.low < 1 && ratio.high > 1)) {
            g_array_index(levels, Segment, kept++) = next;
            continue;
        }
        Segment joined = segment_of(values, before->start, next.end);
        joined.earliest = before->earliest;
        joined.latest = before->latest;
        *before = joined;
    }
    return g_array_set_size(levels, kept);
}

Trend *trend_of(const HistorySeries *series, TrendRule rule)
{
    g_autoptr(GArray) points = series_points(series);
    Trend *trend = g_new(Trend, 1);
    *trend = (Trend){series, points->len, g_new(Commit *, points->len), g_new(double, points->len),
                     .changes = g_array_new(false, false, sizeof(Change))};
    for (guint i = 0; i < points->len; i++) {
        trend->commits[i] = g_array_index(points, Reading, i).commit;
        trend->values[i] = g_array_index(points, Reading, i).value;
    }

    g_autofree double *flat = g_memdup2(trend->values, trend->count * sizeof *flat);
    trend->flips = flips_flatten(flat, trend->count, rule.threshold);
    if (trend->count < TREND_FEWEST_POINTS) {
        Segment whole = segment_of(flat, 0, trend->count);
        trend->segments = g_array_append_val(g_array_new(false, false, sizeof whole), whole);
        return trend;
    }
    trend->segments = find_levels(flat, trend->count, rule);
    add_changes(trend, flat, rule);
    split_off_jump(trend, flat, rule);
    trend->spikes = count_spikes(trend, flat, rule.threshold);
    link_returns(trend, rule.threshold);
    return trend;
}

void trend_free(Trend *trend)
{
    g_free(trend->commits);
    g_free(trend->values);
    g_array_unref(trend->segments);
    g_array_unref(trend->changes);
    g_array_unref(trend->flips);
    g_free(trend);
}
