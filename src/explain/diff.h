/* What `whyslower diff` says. */
#pragma once

#include "explain/code.h"

typedef struct {
    bool all;   /* list every function that is not identical */
    bool whole; /* show unchanged instructions too */
} DiffDetail;

/* The counts, the functions that changed with the code of the first few, and the moved loops. */
void explain_diff(Report *report, BinaryDiff *diff, DiffDetail detail);

/* One pair: its status, its code and, if that is the same, its loops. */
void explain_function_pair(Report *report, BinaryDiff *diff, const FunctionPair *pair,
                           DiffDetail detail);

/* A table of the differences that belong to no function, if there are any. */
void explain_data(Report *report, BinaryDiff *diff, guint most);

/* Names the writable variables that start with another value, if there are any. */
void explain_changed_variables(Report *report, BinaryDiff *diff);
