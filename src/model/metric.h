/* What is measured in each run. */
#pragma once

#include "base/error.h"
#include "base/units.h"

typedef enum {
    METRIC_WALL,
    METRIC_CPU,
    METRIC_USER,
    METRIC_SYSTEM,
    METRIC_MEMORY,
    METRIC_FAULTS,
    METRIC_SWITCHES,
    METRIC_INSTRUCTIONS,
    METRIC_CYCLES,
    METRIC_CACHE_MISSES,
    METRIC_BRANCH_MISSES,
    METRIC_COUNT
} Metric;

typedef struct {
    const char *name;  /* in --metric and in JSON */
    const char *title; /* in sentences and tables */
    Unit unit;
    bool feels_placement; /* whether it depends on where code lies in memory */
} MetricInfo;

const MetricInfo *metric_info(Metric metric);
bool metric_parse(const char *name, Metric *metric, GError **error);
