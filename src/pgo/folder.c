#include "pgo/folder.h"

#include "base/files.h"

#define FILE_LIMIT ((size_t)256 << 20)

static void entry_free(void *data)
{
    GcovEntry *entry = data;
    gcov_free(entry->file);
    g_free(entry->stored_name);
    g_free(entry->name);
    g_free(entry);
}

GPtrArray *gcov_entries_new(void)
{
    return g_ptr_array_new_with_free_func(entry_free);
}

GcovEntry *gcov_entries_add(GPtrArray *entries, const char *stored_name, GcovFile *file)
{
    GcovEntry *entry = g_new(GcovEntry, 1);
    char *name = g_strndup(stored_name, strlen(stored_name) - strlen(".gcda"));
    *entry = (GcovEntry){.name = file->kind == GCOV_COUNTS ? g_strdelimit(name, "#", '/') : name,
                         .stored_name = g_strdup(stored_name),
                         .file = file};
    g_ptr_array_add(entries, entry);
    return entry;
}

GcovFile *gcov_load(const char *path, GcovKind kind, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, FILE_LIMIT, error);
    return bytes ? gcov_parse(bytes, kind, path, error) : NULL;
}

/* macOS adds `._NAME` beside each file that it archives. */
static bool is_of_kind(const char *name, GcovKind kind)
{
    g_autofree char *base = g_path_get_basename(name);
    return g_str_has_suffix(base, kind == GCOV_NOTES ? ".gcno" : ".gcda") &&
           !g_str_has_prefix(base, "._");
}

GPtrArray *gcov_folder_load(const char *folder, GcovKind kind, GError **error)
{
    g_autoptr(GPtrArray) names = tree_list(folder, error);
    if (!names)
        return NULL;
    g_autoptr(GPtrArray) entries = gcov_entries_new();
    for (guint i = 0; i < names->len; i++) {
        if (!is_of_kind(names->pdata[i], kind))
            continue;
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        GcovFile *file = gcov_load(path, kind, error);
        if (!file)
            return NULL;
        gcov_entries_add(entries, names->pdata[i], file);
    }
    return g_steal_pointer(&entries);
}
