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

PgoSide *pgo_receiver_load(const char *folder, GError **error)
{
    g_autoptr(PgoSide) side = side_load(folder, error);
    if (!side || side->notes->len)
        return g_steal_pointer(&side);
    (void)fail(error,
               "%s holds no .gcno files. Compile with -fprofile-generate -ftest-coverage in place "
               "of -fprofile-use to get them, or pass --build CMD instead of --notes",
               folder);
    return NULL;
}
