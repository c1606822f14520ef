/* Whether two sides were asked for the same thing, and whether they gave the same answer. */
#pragma once

#include "measure/lab.h"

/* Whether their arguments, environments or inputs differ, the names of programs aside. */
bool inputs_differ(const Subject *before, const Subject *after);

typedef enum {
    OUTPUTS_SAME,
    OUTPUTS_DIFFER,
    OUTPUTS_VARY, /* they differ only where each also differs from run to run */
} OutputsWord;

typedef struct {
    OutputsWord word;
    guint line;     /* the first that differs, from 1 */
    char *lines[2]; /* a part of it on each side, as valid UTF-8; NULL where a side has ended */
    bool binary;    /* that line is not text */
    int exit_codes[2];
    GString *printed; /* the start of NEW's output, or NULL */
} Outputs;

/* Runs each side once for its standard output, and again if they differ. */
Outputs *outputs_compare(const Lab *lab, Subject *const subjects[2], GError **error);
void outputs_free(Outputs *outputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outputs, outputs_free)
