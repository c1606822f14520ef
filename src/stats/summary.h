/* Descriptive statistics. Inputs are left as they are; an empty one gives NaN. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t count;
    double mean, stddev, median, min, max;
} Summary;

typedef struct {
    double estimate, low, high;
} Interval;

Summary summary_of(const double *values, size_t count);
double median_of(const double *values, size_t count);
double quantile_of(const double *values, size_t count, double fraction);

/* The median absolute deviation, scaled to match the standard deviation of normal data. */
double robust_stddev_of(const double *values, size_t count);

/* Student's interval for the mean. Valid for one look at a sample of fixed size. */
Interval mean_interval(const double *values, size_t count, double alpha);
