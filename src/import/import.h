/* Reads any harness's results, recognised by their content. */
#pragma once

#include "import/benchmark.h"

/* A file, gzipped or not, or a folder of them. For criterion, "FOLDER:BASELINE" picks a saved
 * baseline. The set has at least one benchmark. */
BenchmarkSet *import_path(const char *path, GError **error);

/* The same, passing over files that were last written before `since_us` on the real-time clock. */
BenchmarkSet *import_path_since(const char *path, gint64 since_us, GError **error);

/* The same from memory. Errors start with `name` and a position. */
BenchmarkSet *import_text(const char *text, size_t size, const char *name, GError **error);

/* The same without a copy of `text`. */
BenchmarkSet *import_overwriting(char *text, const char *name, GError **error);
