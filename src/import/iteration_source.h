/* A file of iteration times while it is read. Private to its readers. */
#pragma once

#include "import/iterations.h"

typedef struct {
    const char *path;
    const IterationFormat *format;
    GPtrArray *laps, *notes;
    guint iterations;
    bool unit_assumed;
    bool interleaved; /* by an export's own word */
} Source;

/* `unit` may be NULL or no unit at all; --unit, or else seconds, then stands in. */
bool source_add_time(Source *source, Lap *lap, double value, const char *unit, Iteration place,
                     GError **error);

/* Overwrites `text`. */
bool source_read_table(Source *source, char *text, GError **error);
