#include "stats/settling.h"

#include "stats/changepoint.h"
#include <gsl/gsl_cdf.h>
#include <math.h>

#define LARGE_CHANGE 0.25

/* So few processes are often disturbed at the same time, and confirm little for each other. */
enum { FEW_PROCESSES = 2, SEVERAL_PROCESSES = 5 };

typedef struct {
    Times typical;
    const Times *processes;
    guint count;
    const Segment *segments;
    guint segment_count;
    int *signs;        /* for each segment: 1 slower than the end, -1 faster, 0 alike */
    guint end;         /* of the part that is looked at */
    double *reference; /* each process's level at that end */
    double *changes;   /* room for one value for each process */
} Search;

double log_ratio(double before, double after)
{
    return log(fmax(after, 1e-15) / fmax(before, 1e-15));
}

static void set_reference(Search *search, guint start, guint end)
{
    for (guint p = 0; p < search->count; p++)
        search->reference[p] = times_median(times_slice(search->processes[p], start, end));
}

/* Whether four in five of the changes are beyond `least`, on its side of 0. */
static bool most_exceed(const double *changes, guint count, double least)
{
    guint beyond = 0;
    for (guint i = 0; i < count; i++)
        beyond += changes[i] / least > 1;
    return 5 * beyond >= 4 * count;
}

/* A large change needs only to show in most processes. A small one must also stand out from how
 * much they differ, by Student's test at 1% on robust estimates. The plain test admits a change
 * that a good half of them make. */
static bool processes_agree(const double *changes, guint count, double median, double tolerance)
{
    if (count == 1 || most_exceed(changes, count, copysign(log1p(LARGE_CHANGE), median)))
        return true;
    double error = robust_stddev_of(changes, count) / sqrt(count);
    if (most_exceed(changes, count, copysign(log1p(tolerance) / 2, median)) &&
        fabs(median) > gsl_cdf_tdist_Pinv(0.995, MAX(count - 1, 2)) * error)
        return true;
    Interval mean = mean_interval(changes, count, 0.01);
    return count >= 5 && mean.low * median > 0 && mean.high * median > 0;
}

/* The sign of a stretch's distance from the reference, or 0 if it is within `tolerance` or the
 * processes do not agree on it. */
static int agreed_sign(Search *search, guint start, guint end, double tolerance)
{
    guint count = 0;
    for (guint p = 0; p < search->count; p++) {
        double level = times_median(times_slice(search->processes[p], start, end));
        if (!isnan(level) && !isnan(search->reference[p]))
            search->changes[count++] = log_ratio(search->reference[p], level);
    }
    double change = median_of(search->changes, count);
    if (!(fabs(change) > log1p(tolerance)) ||
        !processes_agree(search->changes, count, change, tolerance))
        return 0;
    return change > 0 ? 1 : -1;
}

/* Noise only ever slows a process down. With few to compare it with, a short slow stretch at its
 * end is more likely a burst than a new level. */
static void drop_final_burst(Search *search)
{
    const Segment *segments = search->segments;
    guint keep = search->segment_count;
    double lowest = INFINITY;
    for (guint i = keep - 1; i > 0 && 5 * (search->end - segments[i].start) < search->end; i--) {
        lowest = fmin(lowest, segments[i].level);
        if (lowest > segments[i - 1].level * (1 + STEADY_TOLERANCE / 2))
            keep = i;
    }
    search->segment_count = keep;
    search->end = segments[keep - 1].end;
}

/* Works backwards, and lets the reference grow while the segments are alike. */
static void mark_segments(Search *search)
{
    guint last = search->segment_count - 1, reference_from = search->segments[last].start;
    bool alike = true;
    set_reference(search, reference_from, search->end);
    for (guint i = last; i-- > 0;) {
        const Segment *segment = &search->segments[i];
        search->signs[i] = agreed_sign(search, segment->start, segment->end, STEADY_TOLERANCE);
        alike &=
            fabs(log_ratio(search->segments[last].level, segment->level)) < STEADY_TOLERANCE / 2 ||
            (search->count > 1 && !agreed_sign(search, segment->start, segment->end, 0.01));
        if (alike && search->end - segment->start >= 2 * (search->end - reference_from))
            set_reference(search, reference_from = segment->start, search->end);
    }
}

/* The first segment from which the final level holds, but for excursions that come back. One
 * process may be disturbed for a good part of its time; what several agree on is no noise, and is
 * passed over only as a short pause after a longer calm. */
static guint first_steady_segment(const Search *search)
{
    bool few = search->count <= FEW_PROCESSES;
    double allowed = few ? 0.4 : search->count <= SEVERAL_PROCESSES ? 0.2 : 0.1;
    guint first = search->segment_count - 1, astray = 0, calm = 0, excursion = 0;
    for (guint i = search->segment_count; i-- > 0;) {
        const Segment *segment = &search->segments[i];
        guint length = segment->end - segment->start;
        if (search->signs[i] < 0 && 10 * length > search->end)
            break;
        if (search->signs[i]) {
            excursion = (calm ? 0 : excursion) + length;
            astray += length;
            calm = 0;
            continue;
        }
        calm += length;
        if (astray <= allowed * (search->end - segment->start) && (few || calm > excursion))
            first = i;
    }
    return first;
}

/* Whether the level went back and forth, around the final one, before segment `first`. */
static bool wandered(const Search *search, guint first)
{
    guint reversals = 0;
    bool one_sided = true;
    double previous = 0;
    for (guint i = 0; i < first; i++) {
        one_sided &= search->signs[i] == search->signs[first - 1];
        double step = log_ratio(search->segments[i].level, search->segments[i + 1].level);
        if (fabs(step) < STEADY_TOLERANCE)
            continue;
        reversals += step * previous < 0;
        previous = step;
    }
    return !one_sided && reversals >= 2;
}

/* One or two slow iterations are too few for a segment of their own. */
static void skip_slow_head(Search *search, Settling *settling)
{
    const double *typical = search->typical.values;
    guint from = settling->steady_from;
    Segment steady = segment_of(typical, from + (search->end - from) / 2, search->end);
    while (from + 1 < search->end && !segment_admits(&steady, typical[from], STEADY_TOLERANCE) &&
           agreed_sign(search, from, from + 1, STEADY_TOLERANCE) > 0)
        settling->last_step_from = from++;
    settling->steady_from = from;
}

/* Whether each quarter of the second half moves on in one direction, at a rate that would leave
 * the tolerance in a run twice as long. One step with noise around it is no drift. */
static bool drifting(Search *search)
{
    guint from = search->end / 2, quarter = (search->end - from) / 4;
    double least = STEADY_TOLERANCE * quarter / search->end;
    double whole =
        log_ratio(times_median(times_slice(search->typical, from, from + quarter)),
                  times_median(times_slice(search->typical, from + 3 * quarter, search->end)));
    int sum = 0;
    guint shortest = search->count > FEW_PROCESSES ? 1 : 3;
    for (guint i = 0; quarter >= shortest && i < 3; i++) {
        guint start = from + i * quarter;
        set_reference(search, start, start + quarter);
        sum +=
            agreed_sign(search, start + quarter, start + 2 * quarter, fmax(least, fabs(whole) / 8));
    }
    return abs(sum) == 3;
}

/* A short ramp fits one segment, since its slope passes for noise. */
static bool is_ramp(Search *search)
{
    guint fifth = search->end / 5;
    set_reference(search, search->end - fifth, search->end);
    return search->count > FEW_PROCESSES && agreed_sign(search, 0, fifth, STEADY_TOLERANCE) &&
           drifting(search);
}

/* Cold caches slow the first iteration of any program a little. That is no warm-up to speak of. */
static bool negligible(const Search *search, guint from)
{
    double level = times_median(times_slice(search->typical, from, search->end)), distance = 0;
    for (guint i = 0; i < from; i++)
        distance += fabs(search->typical.values[i] - level);
    return distance <= level * fmin(0.5, search->end / 100.0);
}

/* A burst in the first few iterations leaves no calm segment before it, but a warm-up would have
 * slowed the very first one too. */
static bool starts_with_burst(const Search *search, guint first)
{
    const Segment *segments = search->segments;
    double height = log_ratio(segments[first].level, segments[0].level);
    return first == 1 && search->count <= FEW_PROCESSES && 5 * segments[0].end < search->end &&
           height > log1p(LARGE_CHANGE) &&
           log_ratio(segments[first].level, search->typical.values[0]) < height / 3;
}

static Settling settle(Search *search)
{
    mark_segments(search);
    guint first = first_steady_segment(search), faster = 0, slower = 0;
    if (starts_with_burst(search, first))
        first = 0;
    Settling settling = {.steady_from = search->segments[first].start};
    for (guint i = 0; i < first; i++) {
        const Segment *segment = &search->segments[i];
        faster += search->signs[i] < 0 ? segment->end - segment->start : 0;
        slower += search->signs[i] > 0 ? segment->end - segment->start : 0;
        settling.last_step_from = search->signs[i] ? segment->start : settling.last_step_from;
    }
    skip_slow_head(search, &settling);
    if (negligible(search, settling.steady_from))
        return is_ramp(search) ? (Settling){.shape = SHAPE_UNSTEADY,
                                            .steady_from = search->end / 2,
                                            .still_changing = true}
                               : (Settling){SHAPE_FLAT};

    bool was_faster = faster > MIN(slower, search->end / 10);
    guint length = search->end - settling.steady_from, calm = 0;
    for (guint i = first; i < search->segment_count; i++)
        calm += search->signs[i] ? 0 : search->segments[i].end - search->segments[i].start;
    bool wandering = 2 * calm < search->end && wandered(search, first);
    bool too_short = length < MAX(MIN(5, search->end / 3), search->end / 20);
    settling.still_changing = !wandering && (too_short || drifting(search));
    settling.shape = was_faster ? SHAPE_SLOWDOWN : SHAPE_WARMUP;
    if (wandering || settling.still_changing)
        settling.shape = SHAPE_UNSTEADY;
    if (wandering)
        settling.steady_from = search->end / 2;
    return settling;
}

Settling settling_of(Times typical, const Times *processes, guint count)
{
    ChangeRule rule = {.tolerance = STEADY_TOLERANCE / 2};
    g_autoptr(GArray) segments = changepoint_segments(typical.values, typical.count, rule);
    g_autofree int *signs = g_new0(int, segments->len);
    g_autofree double *reference = g_new(double, count), *changes = g_new(double, count);
    Search search = {typical,       processes, count,         (const Segment *)segments->data,
                     segments->len, signs,     typical.count, reference,
                     changes};
    if (count <= FEW_PROCESSES)
        drop_final_burst(&search);
    return settle(&search);
}
