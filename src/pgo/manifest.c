#include "pgo/manifest.h"

#include "base/files.h"

enum { FORMAT = 1, SIZE_LIMIT = 256 << 20 };

json_object *manifest_new(void)
{
    json_object *manifest = json_object_new_object();
    json_set_integer(manifest, "format", FORMAT);
    json_ensure_object(manifest, "objects");
    json_ensure_array(manifest, "files");
    return manifest;
}

json_object *manifest_parse(const char *text, size_t size, const char *name, GError **error)
{
    g_autoptr(json_object) manifest = json_parse(text, size, name, error);
    if (!manifest)
        return NULL;
    if (json_get_number(manifest, "format") == FORMAT &&
        json_object_is_type(json_get(manifest, "objects"), json_type_object))
        return g_steal_pointer(&manifest);
    (void)fail(error, "%s is not a manifest of format %d, which this whyslower reads", name,
               FORMAT);
    return NULL;
}

bool manifest_load(const char *folder, json_object **manifest, GError **error)
{
    g_autofree char *path = g_build_filename(folder, MANIFEST_NAME, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(GBytes) bytes = file_read(path, SIZE_LIMIT, error);
    if (bytes)
        *manifest =
            manifest_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), path, error);
    return *manifest != NULL;
}

json_object *manifest_object(json_object *manifest, const char *name)
{
    return json_get(json_get(manifest, "objects"), name);
}

bool manifest_is_untrained(json_object *manifest, const char *name)
{
    return json_object_get_boolean(json_get(manifest_object(manifest, name), "untrained"));
}

json_object *manifest_file(json_object *manifest, json_object *object, size_t index)
{
    json_object *files = json_get(manifest, "files");
    double position = json_as_number(json_at(json_get(object, "files"), index));
    bool listed = position >= 0 && position < (double)json_length(files);
    return listed ? json_at(files, (size_t)position) : NULL;
}

char *manifest_hash(const char *path)
{
    bool regular = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    g_autoptr(GBytes) bytes = regular ? file_read(path, SIZE_LIMIT, NULL) : NULL;
    return bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
}
