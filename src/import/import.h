/* Reads any harness's results, recognised by their content. */
#pragma once

#include "base/json.h"
#include "import/benchmark.h"

/* A file, gzipped or not, or a folder of them. For criterion, "FOLDER:BASELINE" picks a saved
 * baseline. The set has at least one benchmark. */
BenchmarkSet *import_path(const char *path, GError **error);

/* The same, passing over files that were last written before `since_us` on the real-time clock. */
BenchmarkSet *import_path_since(const char *path, gint64 since_us, GError **error);

/* The same from memory. A NUL must follow `text`; errors start with `name` and a position. */
BenchmarkSet *import_text(const char *text, size_t size, const char *name, GError **error);

BenchmarkSet *import_json(json_object *document, const char *name, GError **error);

/* As import_text(); but a document with a report of ours in it goes to `saved`, and then there is
 * neither a set nor an error. */
BenchmarkSet *import_text_unless_saved(const char *text, size_t size, const char *name,
                                       json_object **saved, GError **error);
