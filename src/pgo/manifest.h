/* What gcov files lack: the compiler, flags, headers and sources behind each object.
 *
 * {"format": 1, "files": [{path, sha256}],
 *  "objects": {NAME: {compiler, flags: [...], files: [INDEX, ...], untrained}}}
 * An object's first file is its source. Paths under the build's folder are relative to it. */
#pragma once

#include "base/json.h"

#define MANIFEST_NAME "whyslower-pgo.json"

json_object *manifest_new(void);

/* Leaves `manifest` NULL if the folder has none. */
bool manifest_load(const char *folder, json_object **manifest, GError **error);
json_object *manifest_parse(const char *text, size_t size, const char *name, GError **error);

/* The entry of the object with that name, or NULL. */
json_object *manifest_object(json_object *manifest, const char *name);
/* Whether the training is known never to have loaded that object. */
bool manifest_is_untrained(json_object *manifest, const char *name);
/* The {path, sha256} of an object's file number `index`, or NULL. */
json_object *manifest_file(json_object *manifest, json_object *object, size_t index);

/* The SHA-256 of a regular file, or NULL. */
char *manifest_hash(const char *path);
