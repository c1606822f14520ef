#include "model/metric.h"

static const MetricInfo metrics[METRIC_COUNT] = {
    [METRIC_WALL] = {"wall", "wall time", UNIT_SECONDS, true},
    [METRIC_CPU] = {"cpu", "CPU time", UNIT_SECONDS, true},
    [METRIC_USER] = {"user", "user time", UNIT_SECONDS, true},
    [METRIC_SYSTEM] = {"system", "system time", UNIT_SECONDS, false},
    [METRIC_MEMORY] = {"memory", "peak memory", UNIT_BYTES, false},
    [METRIC_FAULTS] = {"faults", "page faults", UNIT_COUNT, false},
    [METRIC_SWITCHES] = {"switches", "context switches", UNIT_COUNT, false},
    [METRIC_INSTRUCTIONS] = {"instructions", "instructions", UNIT_COUNT, false},
    [METRIC_CYCLES] = {"cycles", "cycles", UNIT_COUNT, true},
    [METRIC_CACHE_MISSES] = {"cache-misses", "cache misses", UNIT_COUNT, true},
    [METRIC_BRANCH_MISSES] = {"branch-misses", "branch misses", UNIT_COUNT, true},
};

const MetricInfo *metric_info(Metric metric)
{
    return &metrics[metric];
}

bool metric_parse(const char *name, Metric *metric, GError **error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (*metric = 0; *metric < METRIC_COUNT; ++*metric) {
        if (g_ascii_strcasecmp(name, metrics[*metric].name) == 0)
            return true;
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", metrics[*metric].name);
    }
    return fail_usage(error, "unknown metric '%s'; the metrics are %s", name, known->str);
}
