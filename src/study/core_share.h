/* How much of a core a busy machine leaves to a program. */
#pragma once

#include <glib.h>

/* All tries so far. Starts as zeros. */
typedef struct {
    guint tries;
    double cpu_s, wall_s;
} CoreShare;

/* Computes for a few hundredths of a second, and adds how long that took. */
void core_share_try(CoreShare *share);

/* CPU time over wall time; 1 before the first try. */
double core_share_value(const CoreShare *share);
