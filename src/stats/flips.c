#include "stats/flips.h"

#include "stats/changepoint.h"
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#define FEWEST_POINTS 16
#define FEWEST_SWITCHES 6
/* Switches for each point. Spikes are rarer than this. */
#define QUICK_RATE 0.15
/* Slower switching is flipping if the series stays a while each time, but not for long. */
#define STAY 3
#define LONGEST_MEAN_STAY 25
#define MOST_DEPTH 3

typedef struct {
    double low, high, divide;
} Levels;

typedef struct {
    double *values;
    double tolerance;
    GArray *flips;
} Search;

/* Whether the values form two tight clusters, far apart. */
static bool two_levels(const double *values, guint count, double tolerance, Levels *levels)
{
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    guint tail = count / 14;
    double bottom = gsl_stats_select(sorted, 1, count, tail);
    double top = gsl_stats_select(sorted, 1, count, count - 1 - tail);
    if (bottom <= 0 || top <= bottom * (1 + tolerance))
        return false;
    levels->divide = sqrt(bottom) * sqrt(top);
    guint lows = 0, highs = 0;
    for (guint i = 0; i < count; i++)
        sorted[values[i] < levels->divide ? lows++ : count - ++highs] = values[i];
    guint fewer = MIN(lows, highs);
    if (fewer < 4)
        return false;
    Segment low = segment_of(sorted, 0, lows), high = segment_of(sorted, lows, count);
    levels->low = low.level;
    levels->high = high.level;
    double noise = fmax(low.noise / low.level, high.noise / high.level);
    return low.level > 0 && high.level > low.level * (1 + tolerance) &&
           log(high.level / low.level) > (5 + 24.0 / fewer) * noise;
}

/* Where each stay at one level starts, and then `end`. */
static GArray *find_stays(const double *values, guint start, guint end, double divide)
{
    GArray *stays = g_array_new(false, false, sizeof(guint));
    for (guint i = start; i <= end; i++)
        if (i == start || i == end || (values[i] < divide) != (values[i - 1] < divide))
            g_array_append_val(stays, i);
    return stays;
}

/* Leaves out a first or last stay that is far longer than any other: there the series was settled.
 */
static bool find_span(const guint *stays, guint count, Flip *flip)
{
    guint longest = 0, lasting = 0;
    for (guint i = 1; i + 1 < count; i++) {
        longest = MAX(longest, stays[i + 1] - stays[i]);
        lasting += stays[i + 1] - stays[i] >= STAY;
    }
    guint settled = MAX(12, 2 * longest);
    flip->start = stays[1] - stays[0] > settled ? stays[1] : stays[0];
    flip->end = stays[count] - stays[count - 1] > settled ? stays[count - 1] : stays[count];
    flip->switches = count - 1;
    double rate = (double)flip->switches / (flip->end - flip->start);
    bool stays_at_both = 3 * lasting >= 2 * (count - 2);
    return rate >= QUICK_RATE || (stays_at_both && rate >= 1.0 / LONGEST_MEAN_STAY);
}

/* Keeps the level that the series was settled at, or else the commoner one. */
static void flatten(Search *search, guint start, const Levels *levels, Flip flip)
{
    double *values = search->values;
    guint highs = 0;
    for (guint i = flip.start; i < flip.end; i++)
        highs += values[i] >= levels->divide;
    flip.low = levels->low;
    flip.high = levels->high;
    flip.high_share = (double)highs / (flip.end - flip.start);
    bool keep_high = flip.start > start ? values[start] >= levels->divide : flip.high_share > 0.5;
    double factor = keep_high ? flip.high / flip.low : flip.low / flip.high;
    for (guint i = flip.start; i < flip.end; i++)
        if ((values[i] >= levels->divide) != keep_high && isfinite(values[i] * factor))
            values[i] *= factor;
    g_array_append_val(search->flips, flip);
}

static void search_within(Search *search, guint start, guint end, guint depth)
{
    Levels levels;
    if (end - start < FEWEST_POINTS ||
        !two_levels(search->values + start, end - start, search->tolerance, &levels))
        return;
    g_autoptr(GArray) found = find_stays(search->values, start, end, levels.divide);
    const guint *stays = (const guint *)found->data;
    guint count = found->len - 1;
    Flip flip = {0};
    if (count > FEWEST_SWITCHES && find_span(stays, count, &flip))
        flatten(search, start, &levels, flip);
    else /* the two levels are a step, and either side of it may flip */
        for (guint i = 0; i < count && depth < MOST_DEPTH; i++)
            search_within(search, stays[i], stays[i + 1], depth + 1);
}

GArray *flips_flatten(double *values, guint count, double tolerance)
{
    Search search = {values, tolerance, g_array_new(false, false, sizeof(Flip))};
    search_within(&search, 0, count, 0);
    return search.flips;
}
