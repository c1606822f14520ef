#include "base/files.h"
#include "pgo/check.h"
#include "pgo/manifest.h"

PgoSide *pgo_side_new(void)
{
    return g_new0(PgoSide, 1);
}

void pgo_side_free(PgoSide *side)
{
    if (!side)
        return;
    g_clear_pointer(&side->notes, g_ptr_array_unref);
    g_clear_pointer(&side->counts, g_ptr_array_unref);
    json_object_put(side->manifest);
    g_free(side->folder);
    g_free(side);
}

static PgoSide *side_load(const char *folder, GError **error)
{
    g_autoptr(PgoSide) side = pgo_side_new();
    side->folder = g_strdup(folder);
    if (g_file_test(folder, G_FILE_TEST_IS_REGULAR)) {
        (void)fail(error,
                   "%s is a file; name the folder that holds the .gcda or .gcno files, "
                   "after unpacking it if it is an archive",
                   folder);
        return NULL;
    }
    side->notes = gcov_folder_load(folder, GCOV_NOTES, error);
    if (!side->notes || !manifest_load(folder, &side->manifest, error))
        return NULL;
    return g_steal_pointer(&side);
}

PgoSide *pgo_sender_load(const char *folder, GError **error)
{
    g_autoptr(PgoSide) side = side_load(folder, error);
    if (!side || !(side->counts = gcov_folder_load(folder, GCOV_COUNTS, error)))
        return NULL;
    if (side->counts->len)
        return g_steal_pointer(&side);
    (void)fail(error,
               "%s holds no .gcda files. A program built with GCC's -fprofile-generate writes them "
               "when it exits. Clang's .profraw and .profdata files are not supported",
               folder);
    return NULL;
}

/* Whether the notes are a copy, in a subfolder, of others: `repair` writes such copies. */
static bool is_copy(const GcovEntry *entry, GHashTable *bytes_by_name)
{
    for (const char *tail = entry->name; (tail = strchr(tail, '/'));) {
        GBytes *bytes = g_hash_table_lookup(bytes_by_name, ++tail);
        if (bytes && g_bytes_equal(bytes, entry->file->bytes))
            return true;
    }
    return false;
}

/* With `--profile sent --notes .`, the sender's notes must not pass for the receiver's. */
static void drop_foreign_notes(PgoSide *side, const char *profile)
{
    g_autofree char *ours = realpath(side->folder, NULL), *theirs = realpath(profile, NULL);
    bool apart = ours && theirs && !g_str_has_prefix(ours, theirs);
    g_autofree char *inside = apart ? g_strconcat(theirs, "/", NULL) : NULL;
    g_autoptr(GHashTable) kept =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    for (guint i = side->notes->len; i-- > 0;) {
        const GcovEntry *entry = side->notes->pdata[i];
        g_autofree char *path = inside ? g_build_filename(ours, entry->name, NULL) : NULL;
        if (path && g_str_has_prefix(path, inside))
            g_ptr_array_remove_index(side->notes, i);
        else
            g_hash_table_insert(kept, g_strdup(entry->name), g_bytes_ref(entry->file->bytes));
    }
    for (guint i = side->notes->len; i-- > 0;)
        if (is_copy(side->notes->pdata[i], kept))
            g_ptr_array_remove_index(side->notes, i);
}

PgoSide *pgo_receiver_load(const char *folder, const char *profile, GError **error)
{
    g_autoptr(PgoSide) side = side_load(folder, error);
    if (side)
        drop_foreign_notes(side, profile);
    if (!side || side->notes->len)
        return g_steal_pointer(&side);
    (void)fail(error,
               "%s holds no .gcno files. Compile with -fprofile-generate -ftest-coverage in place "
               "of -fprofile-use to get them, or pass --build CMD instead of --notes",
               folder);
    return NULL;
}
