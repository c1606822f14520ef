#pragma once

#include "base/units.h"

/* What a harness's unit, such as "us/op", "ops/ms" or "MB/s", stands for. */
typedef struct {
    const char *metric;    /* interned: "time", "throughput", "memory", or the harness's own word */
    Unit unit;             /* seconds, bytes or a count */
    double scale;          /* from the harness's unit to that one */
    bool per_second;       /* a rate */
    bool higher_is_better; /* true of rates and scores */
    bool exact;            /* the same in every run, such as a code size */
    bool undirected;       /* nothing says whether more is better or worse */
} Measure;

/* The one copy of a metric's name, which lasts for good; so names compare as pointers. */
const char *measure_intern(const char *metric);

/* The metric's name in exports, where the time is "wall" as it is for our own runs. */
const char *measure_key(const Measure *measure);
