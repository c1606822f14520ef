/* Reads any harness's results, recognised by their content. */
#pragma once

#include "import/benchmark.h"

/* A file, gzipped or not, or a folder of them. The set has at least one benchmark. */
BenchmarkSet *import_path(const char *path, GError **error);

/* The same from memory. A NUL must follow `text`; errors start with `name` and a position. */
BenchmarkSet *import_text(const char *text, size_t size, const char *name, GError **error);
