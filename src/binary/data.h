/* The differences between two Binaries that belong to no function. */
#pragma once

#include "binary/compare.h"

/* Two addresses that must hold the same, and what to report if they do not. */
typedef struct {
    Function stand_ins[2]; /* first, so that a Vote's function leads to its Claim */
    uint64_t addresses[2];
    uint64_t size; /* 0 for whatever lies there */
    DifferenceKind kind;
    const char *name;     /* a symbol or section, or NULL */
    const Function *user; /* of NEW */
    Change change;
} Claim;

typedef struct {
    Comparer *comparer;
    GPtrArray *claims;
    GArray *found; /* of Difference */
} DataSearch;

/* `comparer` holds the Votes that can be trusted. If the functions are the same, the search is
 * complete; otherwise it leaves out what changed functions would explain. */
GArray *data_differences(Comparer *comparer, bool functions_same);

Claim *search_claim(DataSearch *search, DifferenceKind kind, const char *name, uint64_t a,
                    uint64_t b);
/* The Difference is valid until the next is added. */
Difference *search_report(DataSearch *search, DifferenceKind kind, const char *name);

/* What the dynamic loader is told. */
void search_loading(DataSearch *search, bool with_exports);
/* The bytes that nothing was seen to lead to. */
void search_sections(DataSearch *search);
