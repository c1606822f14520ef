/* Numbers as people read and write them. */
#pragma once

#include <stdbool.h>

/* Short text returned by value: `printf("%s", format_seconds(t).text)` needs no freeing. */
typedef struct {
    char text[48];
} Label;

typedef enum { UNIT_SECONDS, UNIT_BYTES, UNIT_COUNT, UNIT_RATIO } Unit;

Label format_seconds(double seconds);        /* "12.3 ms" */
Label format_duration(double seconds);       /* "40 s": a wait, whatever --time-unit says */
Label format_bytes(double bytes);            /* "4.50 MiB" */
Label format_count(double count);            /* "812", "1.25 M" */
Label format_percent(double fraction);       /* 0.051 is "5.1%" */
Label format_change(double ratio);           /* 1.051 is "+5.1%", 2.5 is "2.50×" */
Label format_value(double value, Unit unit); /* NaN is "unavailable" */

/* Seconds in one "ns", "µs", "us", "ms", "s", "min" or "h", spelled out or not; else NaN. */
double unit_seconds(const char *name);

/* Makes format_seconds() keep to one such unit. False if the name is unknown. */
bool unit_fix_time(const char *name);

/* Reads all of `text` as one finite number, in any locale. */
bool parse_number(const char *text, double *value);

/* "s" unless `count` is 1. */
const char *plural(double count);
