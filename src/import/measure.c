/* What harnesses mean by their units. */
#include "import/benchmark.h"

#include "import/text.h"
#include <math.h>
#include <string.h>

#define OPERATIONS "op|ops|iter|iters|iteration|iterations|operation|operations|call|calls"

static double unit_bytes(const char *name)
{
    static const struct {
        const char *names;
        double bytes;
    } units[] = {
        {"b|byte|bytes", 1}, {"kb", 1e3},      {"mb", 1e6},      {"gb", 1e9},
        {"kib", 1 << 10},    {"mib", 1 << 20}, {"gib", 1 << 30},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (text_is_one_of(name, units[i].names))
            return units[i].bytes;
    return NAN;
}

/* The amount before any slash. Go puts a word before it, as in "user-ns" and "text-bytes". */
static Measure amount_of(const char *amount, bool *plain)
{
    const char *dash = strrchr(amount, '-');
    const char *word = dash ? dash + 1 : amount;
    *plain = !dash;
    if (!isnan(unit_seconds(word)))
        return (Measure){"time", UNIT_SECONDS, unit_seconds(word)};
    if (!isnan(unit_bytes(word)))
        return (Measure){"memory", UNIT_BYTES, unit_bytes(word)};
    if (text_is_one_of(word, "allocs|allocations"))
        return (Measure){"allocations", UNIT_COUNT, 1};
    *plain = false;
    bool cost = text_is_one_of(word, "instructions|cycles|misses|faults");
    bool gain = text_is_one_of(word, "score");
    return (Measure){NULL, UNIT_COUNT, 1, .higher_is_better = gain, .undirected = !cost && !gain};
}

static Measure rate_of(const char *amount, double period_s)
{
    bool plain;
    Measure rate = amount_of(amount, &plain);
    if (plain && rate.unit == UNIT_BYTES) {
        rate.metric = "bandwidth";
    } else if (text_is_one_of(amount, OPERATIONS)) {
        rate.metric = "throughput";
    } else {
        g_autofree char *metric = g_strconcat(amount, "/s", NULL);
        rate.metric = measure_intern(metric);
    }
    rate.scale /= period_s;
    rate.per_second = rate.higher_is_better = true;
    rate.undirected = false;
    return rate;
}

Measure measure_from_unit(const char *unit)
{
    g_autofree char *amount = g_strdup(unit);
    char *per = strchr(amount, '/');
    if (per) {
        *per++ = 0;
        g_strstrip(per);
    }
    g_strstrip(amount);

    Measure measure;
    if (per && !isnan(unit_seconds(per))) {
        measure = rate_of(amount, unit_seconds(per));
    } else if (!per && text_is_one_of(amount, "hz|fps|qps|rps|tps|iops")) {
        measure = rate_of("ops", 1);
    } else {
        bool plain;
        measure = amount_of(amount, &plain);
        if (!plain || (per && !text_is_one_of(per, OPERATIONS)))
            measure.metric = *unit ? unit : "value";
    }
    return measure_named(measure, measure.metric);
}

Measure measure_named(Measure measure, const char *metric)
{
    measure.metric = measure_intern(g_str_equal(metric, "wall") ? "time" : metric);
    return measure;
}

bool measure_is_timed(const Measure *measure)
{
    bool counted = measure->unit == UNIT_BYTES || g_str_equal(measure->metric, "allocations");
    return !measure->exact && (measure->per_second || !counted);
}
