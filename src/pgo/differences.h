/* How the two builds differ, by the sender's manifest. */
#pragma once

#include "pgo/check.h"

typedef enum { DIFFERS_COMPILER, DIFFERS_SOURCE, DIFFERS_FLAG, DIFFERS_HEADER } DifferenceKind;

typedef struct {
    DifferenceKind kind;
    char *subject;           /* a file's path, or what two flags have in common */
    char *sender, *receiver; /* the compiler, flag or path on each side; NULL where it is absent */
    guint objects;           /* in which it differs */
    guint misfits;           /* those of them that do not fit */
} Difference;

/* The Differences, likeliest cause first; none without a manifest from the sender. Where the
 * receiver has none, the sender's files are compared with those at the same paths here. */
GPtrArray *pgo_differences(const PgoCheck *check);
