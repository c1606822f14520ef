#include "store/programs.h"

#include "binary/origin.h"
#include <sys/stat.h>

static bool is_system_file(const char *path)
{
    return (g_str_has_prefix(path, "/usr/") && !g_str_has_prefix(path, "/usr/local/") &&
            !g_str_has_prefix(path, "/usr/src/")) ||
           g_str_has_prefix(path, "/lib/") || g_str_has_prefix(path, "/lib64/") ||
           g_str_has_prefix(path, "/bin/");
}

void programs_record(json_object *document, const char *side, char *const *files)
{
    enum { MOST_FILES = 64 };
    struct stat status;
    for (guint i = 0, count = 0; files && files[i] && count < MOST_FILES; i++) {
        if ((i > 0 && is_system_file(files[i])) || stat(files[i], &status) != 0)
            continue;
        count++;
        g_auto(Origin) origin = origin_read(files[i]);
        g_autofree char *name = g_path_get_basename(files[i]),
                        *tools = g_strjoinv("; ", origin.toolchain);
        json_object *entry = json_append_object(document, "programs");
        json_set_text(entry, "side", side);
        json_set_text(entry, "file", name);
        json_set_text(entry, "path", files[i]);
        json_set_integer(entry, "size", status.st_size);
        json_set_integer(entry, "modified", status.st_mtime);
        json_set_text(entry, "build_id", origin.build_id);
        json_set_text(entry, "toolchain", *tools ? tools : NULL);
    }
}

bool program_is_own(json_object *entry)
{
    const char *path = json_get_text(entry, "path");
    return path && !is_system_file(path);
}

static bool is_unchanged(json_object *entry, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "cannot find the measured file %s", path);
    g_auto(Origin) origin = origin_read(path);
    bool same = S_ISREG(status.st_mode) &&
                (double)status.st_size == json_get_number(entry, "size") &&
                g_strcmp0(origin.build_id, json_get_text(entry, "build_id")) == 0 &&
                (origin.build_id || (double)status.st_mtime == json_get_number(entry, "modified"));
    return same || fail(error, "%s has changed since it was measured", path);
}

const char *program_locate(json_object *entry, GError **error)
{
    const char *path = json_get_text(entry, "path");
    return is_unchanged(entry, path ? path : "", error) ? path : NULL;
}
