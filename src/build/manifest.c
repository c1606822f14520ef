/* A list of NUL-ended words: the version, the seconds, then each path and its stamp.
 * Paths in the tree are relative. */
#include "build/manifest.h"

#include "build/disk.h"

#define MANIFEST_VERSION "whyslower build 1"

static char *entry_stamp(const struct stat *status)
{
    return S_ISDIR(status->st_mode) ? g_strdup("folder") : file_stamp(status);
}

static void add_pair(GString *list, const char *first, const char *second)
{
    g_string_append_len(list, first, strlen(first) + 1);
    g_string_append_len(list, second, strlen(second) + 1);
}

static bool add_entry(const char *path G_GNUC_UNUSED, const char *relative,
                      const struct stat *status, void *data)
{
    g_autofree char *stamp = entry_stamp(status);
    add_pair(data, relative, stamp);
    return true;
}

bool manifest_write(const char *path, const char *tree, GHashTable *inputs, double seconds,
                    GError **error)
{
    g_autoptr(GString) list = g_string_new("");
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    add_pair(list, MANIFEST_VERSION, g_ascii_dtostr(number, sizeof number, seconds));
    g_autoptr(GList) paths = g_hash_table_get_keys(inputs);
    for (GList *input = paths; input; input = input->next) {
        g_autofree char *stamp = file_stamp_at(input->data);
        add_pair(list, input->data, stamp);
    }
    disk_walk(tree, add_entry, list);
    return file_write(path, list->str, list->len, error);
}

typedef struct {
    GHashTable *expected; /* entries leave it as they are found unchanged */
    GPtrArray *added;
} Audit;

static bool audit_entry(const char *path, const char *relative, const struct stat *status,
                        void *data)
{
    Audit *audit = data;
    const char *expected = g_hash_table_lookup(audit->expected, relative);
    g_autofree char *stamp = entry_stamp(status);
    if (!expected)
        g_ptr_array_add(audit->added, g_strdup(path));
    else if (g_str_equal(expected, stamp))
        g_hash_table_remove(audit->expected, relative);
    return expected;
}

bool manifest_holds(const char *path, const char *tree, bool tidy, double *seconds)
{
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return false;
    g_autoptr(GPtrArray) words = split_at_nuls(text, size);
    if (words->len < 2 || !g_str_equal(words->pdata[0], MANIFEST_VERSION))
        return false;

    g_autoptr(GHashTable) expected = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 2; i + 1 < words->len; i += 2) {
        g_autofree char *stamp =
            g_path_is_absolute(words->pdata[i]) ? file_stamp_at(words->pdata[i]) : NULL;
        if (!stamp)
            g_hash_table_insert(expected, words->pdata[i], words->pdata[i + 1]);
        else if (!g_str_equal(stamp, words->pdata[i + 1]))
            return false;
    }
    g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_free);
    disk_walk(tree, audit_entry, &(Audit){expected, added});
    if (g_hash_table_size(expected) > 0 || !g_file_test(tree, G_FILE_TEST_IS_DIR))
        return false;
    for (guint i = 0; tidy && i < added->len; i++)
        tree_remove(added->pdata[i]);
    if (seconds)
        *seconds = g_ascii_strtod(words->pdata[1], NULL);
    return true;
}
