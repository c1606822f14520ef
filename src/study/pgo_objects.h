/* What an instrumented build left in the user's folders. */
#pragma once

#include "pgo/check.h"

/* The notes and the manifest of what the CompileRecords compiled. The .gcno files are removed. */
PgoSide *pgo_objects_collect(const GPtrArray *records, GError **error);

/* Removes the instrumented objects, which the next `make` would take to be up to date. */
void pgo_objects_remove(const GPtrArray *records);
