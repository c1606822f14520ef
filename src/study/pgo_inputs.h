/* The flags, headers and sources behind each object of a recorded build. */
#pragma once

#include "build/wrappers.h"
#include "pgo/compile.h"

typedef struct {
    const CompileRecord *record;
    GPtrArray *jobs;  /* of CompileJob */
    GPtrArray *files; /* for each job, an array of the paths that it read, its source first */
} CompileInputs;

/* A CompileInputs for each CompileRecord. Asks the compilers again, on every core. */
GArray *pgo_inputs_find(const GPtrArray *records, GError **error);
