#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double low, high; /* the median of each hump */
    double low_share;
} Humps;

/* Whether the values fall into two groups with a clear valley between them. */
bool humps_find(const double *values, size_t count, Humps *humps);
