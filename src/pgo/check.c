/* The causes that concern a whole file. */
#include "pgo/check.h"

#include "pgo/manifest.h"

void pgo_check_free(PgoCheck *check)
{
    if (!check)
        return;
    g_array_unref(check->misfits);
    g_free(check->objects);
    g_free(check);
}

static void add_misfit(PgoCheck *check, const PgoObject *object, MisfitCause cause,
                       const char *looked_at)
{
    Misfit misfit = {.cause = cause,
                     .object = object,
                     .repairable = cause == MISFIT_FILE_RENAMED || cause == MISFIT_FILE_MISPLACED,
                     .looked_at = looked_at};
    g_array_append_val(check->misfits, misfit);
}

/* -fprofile-generate=DIR names a file after its object's whole path, with # for /.
 * -ffile-prefix-map may have turned the folder in the notes into `.`. */
static bool names_another_folder(const PgoObject *object)
{
    g_autofree char *name = g_path_get_basename(object->counts->stored_name);
    g_autofree char *here = g_strconcat(object->notes->file->directory, "/", NULL);
    return name[0] == '#' && here[0] == '/' &&
           !g_str_has_prefix(name, g_strdelimit(here, "/", '#'));
}

static void check_name(PgoCheck *check, const PgoObject *object)
{
    const PgoSide *receiver = check->receiver;
    json_object *entry = manifest_object(receiver->manifest, object->notes->name);
    const char *looked_at = receiver->folder ? NULL : json_get_text(entry, "absent_profile");
    if (!path_shared_tail(object->notes->name, object->counts->name))
        add_misfit(check, object, MISFIT_FILE_RENAMED, NULL);
    else if (looked_at || names_another_folder(object))
        add_misfit(check, object, MISFIT_FILE_MISPLACED, looked_at);
}

static bool check_object(PgoCheck *check, const PgoObject *object, GError **error)
{
    const GcovFile *notes = object->notes->file;
    check->functions += notes->functions->len;
    if (object->counts && object->counts->file->version != notes->version) {
        add_misfit(check, object, MISFIT_OTHER_GCC, NULL);
    } else if (!gcov_is_supported(notes)) {
        return fail(error, "%s is from GCC %s; the files of GCC %d to %d can be read", notes->path,
                    gcov_version(notes).text, GCOV_OLDEST_GCC, GCOV_NEWEST_GCC);
    } else if (object->counts) {
        check_name(check, object);
        pgo_check_functions(check, object);
    } else if (notes->functions->len &&
               manifest_is_untrained(check->sender->manifest, object->notes->name)) {
        check->untrained++;
    } else if (notes->functions->len) {
        add_misfit(check, object, MISFIT_NO_FILE, NULL);
    }
    return true;
}

static bool same_build(const GcovEntry *notes, const GcovEntry *counts)
{
    return notes && notes->file->version == counts->file->version &&
           notes->file->stamp == counts->file->stamp;
}

/* The stamp ties counts to the notes of their own build, wherever those lie. -frandom-seed gives
 * all builds one stamp, and then only the folder tells whose notes they are. */
static const GcovEntry *find_sender_notes(PgoCheck *check, const PgoObject *object,
                                          GHashTable *notes_of_counts)
{
    const GcovEntry *beside = g_hash_table_lookup(notes_of_counts, object->counts);
    if (same_build(beside, object->counts))
        return beside;
    if (same_build(object->notes, object->counts) && object->counts->file->stamp != G_MAXUINT32)
        return object->notes;
    check->stale_notes += beside && beside->file->stamp != object->notes->file->stamp;
    return NULL;
}

static int compare_misfits(const void *a, const void *b)
{
    return (int)((const Misfit *)a)->cause - (int)((const Misfit *)b)->cause;
}

PgoCheck *pgo_check(const PgoSide *sender, const PgoSide *receiver, GError **error)
{
    g_autoptr(GHashTable) counts_of = gcov_entries_pair(receiver->notes, sender->counts, true);
    g_autoptr(GHashTable) notes_of = gcov_entries_pair(sender->counts, sender->notes, false);
    g_autoptr(PgoCheck) check = g_new(PgoCheck, 1);
    *check = (PgoCheck){.sender = sender,
                        .receiver = receiver,
                        .objects = g_new0(PgoObject, receiver->notes->len),
                        .misfits = g_array_new(false, false, sizeof(Misfit)),
                        .spare_counts = sender->counts->len - g_hash_table_size(counts_of)};
    for (guint i = 0; i < receiver->notes->len; i++) {
        PgoObject *object = &check->objects[i];
        object->notes = receiver->notes->pdata[i];
        object->counts = g_hash_table_lookup(counts_of, object->notes);
        object->sender_notes = object->counts ? find_sender_notes(check, object, notes_of) : NULL;
        guint earlier = check->misfits->len;
        if (!check_object(check, object, error))
            return NULL;
        object->misfits = check->misfits->len > earlier;
    }
    g_array_sort(check->misfits, compare_misfits);
    return g_steal_pointer(&check);
}
