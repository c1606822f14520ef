/* The evidence bundle: a gzipped tar archive of one folder, whose first member lists the others.
 * Reading never writes to disk. */
#pragma once

#include "base/json.h"

#define BUNDLE_RESULT "result.json"
#define BUNDLE_RESULT_LIMIT ((size_t)256 << 20)
#define BUNDLE_MEMBER_LIMIT ((size_t)1 << 30)
#define BUNDLE_TOTAL_LIMIT ((size_t)2 << 30)
#define BUNDLE_COUNT_LIMIT 100000

typedef struct {
    char *name; /* within the bundle's folder */
    size_t size;
    guint32 checksum;
    GBytes *bytes; /* NULL in a bundle that was read */
    bool executable;
} Member;

typedef struct {
    GPtrArray *members;  /* of Member */
    json_object *result; /* of a bundle that was read */
    size_t total_size;
    GHashTable *by_name;
} Bundle;

Bundle *bundle_new(void);
void bundle_free(Bundle *bundle);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bundle, bundle_free)

/* Fails for what a reader would refuse. */
Member *bundle_add(Bundle *bundle, const char *name, GBytes *bytes, GError **error);
bool bundle_add_file(Bundle *bundle, const char *name, const char *path, GError **error);
GBytes *bundle_pack(const Bundle *bundle, GError **error);

/* Whether the file is a tar archive, or is named like one. */
bool bundle_recognise(const char *path);

/* Checks every member against the list. */
Bundle *bundle_read(const char *path, GError **error);
Bundle *bundle_unpack(const void *data, size_t size, const char *name, GError **error);

/* For the reader and the writer. */
#define BUNDLE_FOLDER "whyslower-bundle/"
#define BUNDLE_MANIFEST "manifest.json"
#define BUNDLE_VERSION 1
Member *bundle_declare(Bundle *bundle, const char *name, double size, GError **error);
bool bundle_name_is_safe(const char *name);
