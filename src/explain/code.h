/* Machine code in a Report, for every command that shows some. */
#pragma once

#include "binary/diff.h"
#include "binary/loops.h"
#include "report/report.h"

/* Samples at one instruction, in any unit. An address may occur many times. */
typedef struct {
    uint64_t address;
    double weight;
} Heat;

typedef struct {
    const char *labels[2]; /* NULL for "OLD" and "NEW" */
    const GArray *heat[2]; /* of Heat, or NULL; addresses outside the function are ignored */
    guint max_rows;        /* 0 for no limit. The hottest rows stay, or else the first changes */
    bool whole;            /* also the unchanged stretches */
} CodeView;

/* The pair's instructions side by side, with source lines where there is DWARF. It shows the
 * surroundings of what is hot, or without heat of what changed. Either function may be NULL. */
void explain_code(Report *report, BinaryDiff *diff, const FunctionPair *pair, CodeView view);

/* For a pair with the same code: a table of its innermost loops against 32- and 64-byte lines.
 * Adds nothing, and returns false, if it has no loops. */
bool explain_loops(Report *report, const FunctionPair *pair);

/* The same table, for loops of the caller's choice. */
Table *loop_table(Report *report);
void loop_table_add(Table *table, const FunctionPair *pair, const Loop *before, const Loop *after);

/* A few words on why it counts as changed, such as "constants differ"; "" if it does not. */
const char *change_phrase(Change change);

/* Appends to the document's `functions`, and returns the entry. */
json_object *document_add_function(Report *report, const FunctionPair *pair);
