/* The gcov and manifest readers, and all that is done with what they accept. An input is either a
 * file itself or a list of changes to a small valid profile. */
#include "base/cursor.h"
#include "explain/pgo.h"
#include "pgo/manifest.h"
#include "pgo/repair.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// clang-format off
#define NOTES(stamp, left_flags, right_flags)                                                      \
    {GCOV_NOTES, 0x4231332a, stamp, 0, 1,                                                          \
     GCOV_TAG_FUNCTION, 9, 7, 8, 9, 1, 'f', 0, 1, 's', 3, GCOV_TAG_BLOCKS, 1, 4,                   \
     GCOV_TAG_ARCS, 3, 0, 2, 0, GCOV_TAG_ARCS, 5, 2, 3, left_flags, 1, right_flags,                \
     GCOV_TAG_ARCS, 3, 3, 1, ARC_ON_TREE}
static const guint32 sender_notes[] = NOTES(1, ARC_ON_TREE, 0);
static const guint32 receiver_notes[] = NOTES(2, 0, ARC_ON_TREE);
static const guint32 counts[] = {GCOV_COUNTS, 0x4231332a, 1, GCOV_TAG_SUMMARY, 2, 1, 5,
    GCOV_TAG_FUNCTION, 3, 7, 8, 9, GCOV_TAG_ARC_COUNTERS, 4, 5, 0, 1, 0,
    GCOV_TAG_CALL_COUNTERS, 8, 1, 0, 1, 0, 7, 0, 1, 0, 0};
// clang-format on
static const char manifest[] =
    "{\"format\":1,\"files\":[{\"path\":\"s\",\"sha256\":\"0\"},"
    "{\"path\":\"/include/x-linux-y/h\",\"sha256\":\"1\"}],\"objects\":{\"a\":{\"compiler\":\"c\","
    "\"flags\":[\"-O2\",\"-mno-a\",\"--param a=1\"],\"files\":[0,1],\"untrained\":false}}}";

/* A change is three bytes: the file's number, an offset and a value. */
static GBytes *changed(const void *original, size_t size, guint8 number, Cursor changes)
{
    guint8 *bytes = g_memdup2(original, size);
    while (cursor_left(&changes) >= 3) {
        const guint8 *change = cursor_bytes(&changes, 3);
        if (change[0] % 5 == number)
            bytes[change[1] % size] = change[2];
    }
    return g_bytes_new_take(bytes, size);
}

/* Takes `bytes`. */
static GPtrArray *entries_of(GBytes *bytes, GcovKind kind, const char *name)
{
    GPtrArray *entries = gcov_entries_new();
    GcovFile *file = gcov_parse(bytes, kind, name, NULL);
    if (file)
        gcov_entries_add(entries, name, file);
    g_bytes_unref(bytes);
    return entries;
}

static json_object *changed_manifest(guint8 number, Cursor changes)
{
    g_autoptr(GBytes) bytes = changed(manifest, sizeof manifest - 1, number, changes);
    return manifest_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), "m", NULL);
}

static void check_and_repair(Cursor changes, bool renamed)
{
    g_autoptr(PgoSide) sender = pgo_side_new();
    g_autoptr(PgoSide) receiver = pgo_side_new();
    sender->counts = entries_of(changed(counts, sizeof counts, 0, changes), GCOV_COUNTS, "a.gcda");
    sender->notes =
        entries_of(changed(sender_notes, sizeof sender_notes, 1, changes), GCOV_NOTES, "a.gcno");
    receiver->notes = entries_of(changed(receiver_notes, sizeof receiver_notes, 2, changes),
                                 GCOV_NOTES, renamed ? "b.gcno" : "a.gcno");
    sender->manifest = changed_manifest(3, changes);
    receiver->manifest = changed_manifest(4, changes);
    if (!manifest_object(receiver->manifest, "a") || renamed) /* else local files would be read */
        g_clear_pointer(&sender->manifest, json_object_put);
    g_autoptr(PgoCheck) check = pgo_check(sender, receiver, NULL);
    if (!check)
        return;
    g_autoptr(Report) report = report_new();
    explain_pgo_check(report, check, &(PgoRequest){.profile = "p", .notes = "n"});
    pgo_side_free(pgo_repair(check));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_ptr_array_unref(entries_of(g_bytes_new(data, size), GCOV_COUNTS, "a.gcda"));
    g_ptr_array_unref(entries_of(g_bytes_new(data, size), GCOV_NOTES, "a.gcno"));
    check_and_repair(cursor_over(data, size), size % 3 == 1);
    return 0;
}
