/* NUL-ended words in threes. First the version, whether all inputs are known, and nothing. Then the
 * inputs, and for each entry of the tree nothing, its relative path and its stamp. */
#include "build/manifest.h"

#include "build/disk.h"
#include "build/inputs.h"

#define MANIFEST_VERSION "whyslower build 2"
#define ALL_KNOWN "all known"

static char *entry_stamp(const struct stat *status)
{
    return S_ISDIR(status->st_mode) ? g_strdup("folder") : file_stamp(status);
}

static void add_three(GString *list, char *const *words)
{
    for (int i = 0; i < 3; i++)
        g_string_append_len(list, words[i], strlen(words[i]) + 1);
}

static bool add_entry(const char *path G_GNUC_UNUSED, const char *relative,
                      const struct stat *status, void *data)
{
    g_autofree char *stamp = entry_stamp(status);
    add_three(data, (char *[]){"", (char *)relative, stamp});
    return true;
}

bool manifest_write(const char *path, const char *tree, const GPtrArray *inputs, GError **error)
{
    g_autoptr(GString) list = g_string_new("");
    add_three(list, (char *[]){MANIFEST_VERSION, inputs ? ALL_KNOWN : "", ""});
    for (guint i = 0; inputs && i < inputs->len; i++)
        add_three(list, inputs->pdata[i]);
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

/* Its words, or NULL. */
static GPtrArray *read_if_current(const char *path)
{
    g_autofree char *text = NULL;
    gsize size;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return NULL;
    g_autoptr(GPtrArray) words = split_at_nuls(text, size);
    if (!words->len || words->len % 3 || !g_str_equal(words->pdata[0], MANIFEST_VERSION))
        return NULL;
    for (guint i = 3; i < words->len; i += 3)
        if (*(char *)words->pdata[i] && !input_holds((char **)words->pdata + i))
            return NULL;
    return g_steal_pointer(&words);
}

bool manifest_is_current(const char *path)
{
    g_autoptr(GPtrArray) words = read_if_current(path);
    return words;
}

bool manifest_reuse(const char *path, const char *tree)
{
    g_autoptr(GPtrArray) words = read_if_current(path);
    if (!words || !g_str_equal(words->pdata[1], ALL_KNOWN))
        return false;
    g_autoptr(GHashTable) expected = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 3; i < words->len; i += 3)
        if (!*(char *)words->pdata[i])
            g_hash_table_insert(expected, words->pdata[i + 1], words->pdata[i + 2]);
    g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_free);
    disk_walk(tree, audit_entry, &(Audit){expected, added});
    if (g_hash_table_size(expected) > 0 || !g_file_test(tree, G_FILE_TEST_IS_DIR))
        return false;
    for (guint i = 0; i < added->len; i++)
        tree_remove(added->pdata[i]);
    return true;
}
