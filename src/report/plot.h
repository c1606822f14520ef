/* The geometry that renderers share. */
#pragma once

#include "report/report.h"

/* Never empty: low < high. */
typedef struct {
    double low, high;
} Range;

/* Where `value` lies, from 0 at the low end to 1 at the high end, clamped. */
double range_position(Range range, double value);

/* Covers all samples but their far outliers, which would squeeze the rest into one bin. */
Range distribution_range(const Distribution *distribution);

/* Counts the sample into `bins` equal bins; the outer ones take what lies beyond the range.
 * Returns the largest count. */
guint sample_histogram(const Sample *sample, Range range, guint *counts, guint bins);

/* Cover every finite point, band and marker. */
Range chart_x_range(const Chart *chart);
Range chart_y_range(const Chart *chart);
