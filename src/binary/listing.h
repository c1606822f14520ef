/* Two functions' instructions as text, lined up. */
#pragma once

#include "binary/diff.h"

typedef struct {
    uint64_t address, size;
    char *text; /* with names in place of addresses; NULL where only the other side has a line */
} Line;

typedef struct {
    Line sides[2];
    bool changed; /* padding that differs is no change */
} ListingRow;

/* Of ListingRow; the array owns their text. Either function may be NULL. */
GArray *listing_new(BinaryDiff *diff, const FunctionPair *pair);
