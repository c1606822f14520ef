#include "pgo/save.h"

#include "base/files.h"
#include "pgo/manifest.h"
#include <glib/gstdio.h>
#include <unistd.h>

bool pgo_check_destination(const char *folder, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    GStatBuf status;
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    if (g_lstat(path, &status) == 0 &&
        (!S_ISDIR(status.st_mode) || !entries || g_dir_read_name(entries)))
        return fail(error,
                    "%s exists, and a profile is never overwritten. Name a new folder with -o",
                    folder);
    if (access(parent, W_OK | X_OK) != 0)
        return fail_errno(error, "cannot make the folder %s", folder);
    return true;
}

static bool save_file(const char *folder, const char *name, const void *data, size_t size,
                      GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    if (g_mkdir_with_parents(parent, 0777) != 0)
        return fail_errno(error, "cannot make the folder %s", parent);
    return file_write(path, data, size, error);
}

static bool save_entries(const char *folder, const GPtrArray *entries, GError **error)
{
    for (guint i = 0; i < entries->len; i++) {
        const GcovEntry *entry = entries->pdata[i];
        gsize size;
        const void *data = g_bytes_get_data(entry->file->bytes, &size);
        if (!save_file(folder, entry->stored_name, data, size, error))
            return false;
    }
    return true;
}

static bool save_manifest(const char *folder, json_object *manifest, GError **error)
{
    g_autofree char *text = manifest ? json_format(manifest) : NULL;
    return !text || save_file(folder, MANIFEST_NAME, text, strlen(text), error);
}

bool pgo_side_save(const PgoSide *side, const char *folder, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(folder, NULL);
    g_autoptr(TempDir) scratch = temp_dir_new_beside(path, error);
    if (!scratch)
        return false;
    g_autofree char *draft = g_build_filename(scratch, "profile", NULL);
    /* rename() replaces an empty folder only. */
    return save_entries(draft, side->notes, error) && save_entries(draft, side->counts, error) &&
           save_manifest(draft, side->manifest, error) &&
           (g_rename(draft, path) == 0 || fail_errno(error, "cannot write %s", folder));
}
