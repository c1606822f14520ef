#include "pgo/repair.h"

#include "pgo/flow.h"
#include "pgo/manifest.h"

static void move_to_own_edges(const Misfit *misfit)
{
    Counters *counters = gcov_counters(misfit->counted, GCOV_TAG_ARC_COUNTERS);
    g_autofree gint64 *flow = flow_solve(misfit->original, counters);
    gint64 *values = flow ? flow_recount(misfit->original, flow, misfit->function) : NULL;
    g_free(counters->values);
    counters->values = values;
}

/* Each indirect call has a total, a number of targets, and an ident and a count for each. */
static void rename_call_targets(const GcovFunction *function, GHashTable *new_idents)
{
    Counters *calls = gcov_counters(function, GCOV_TAG_CALL_COUNTERS);
    guint32 i = 0;
    while (calls && calls->values && i + 2 <= calls->count) {
        gint64 targets = calls->values[i + 1];
        for (i += 2; targets > 0 && i + 2 <= calls->count; targets--, i += 2) {
            void *ident = g_hash_table_lookup(new_idents, GUINT_TO_POINTER(calls->values[i]));
            if (ident)
                calls->values[i] = GPOINTER_TO_UINT(ident);
        }
    }
}

static void apply(const Misfit *misfit, GHashTable *new_idents)
{
    if (misfit->cause == MISFIT_EDGES_REFUSED || misfit->cause == MISFIT_EDGES_SILENT) {
        move_to_own_edges(misfit);
        return;
    }
    g_hash_table_insert(new_idents, GUINT_TO_POINTER(misfit->counted->ident),
                        GUINT_TO_POINTER(misfit->function->ident));
    misfit->counted->ident = misfit->function->ident;
    misfit->counted->line_checksum = misfit->function->line_checksum;
}

static void add_copy(GPtrArray *entries, const char *name, GcovKind kind, GBytes *bytes)
{
    GcovFile *file = gcov_parse(bytes, kind, name, NULL);
    if (file)
        gcov_entries_add(entries, name, file);
}

/* Only a build of our own can tell that it looks under -fprofile-use=DIR. */
static char *name_of_counts(const PgoSide *receiver, const PgoObject *object)
{
    json_object *entry = manifest_object(receiver->manifest, object->notes->name);
    const char *name = receiver->folder ? NULL : json_get_text(entry, "profile_name");
    if (!name || strstr(name, "../"))
        return g_strconcat(object->notes->name, ".gcda", NULL);
    return g_strdup(name);
}

static void add_object(PgoSide *repaired, const PgoObject *object, const char *name,
                       GHashTable *new_idents)
{
    GcovFile *counts = object->counts->file, *notes = object->notes->file;
    if (counts->version != notes->version) {
        add_copy(repaired->counts, name, GCOV_COUNTS, counts->bytes);
        return;
    }
    for (guint i = 0; i < counts->functions->len; i++)
        rename_call_targets(counts->functions->pdata[i], new_idents);
    if (object->sender_notes) {
        counts->stamp = notes->stamp;
        add_copy(repaired->notes, object->notes->stored_name, GCOV_NOTES, notes->bytes);
    }
    g_autoptr(GBytes) bytes = gcov_format_counts(counts);
    add_copy(repaired->counts, name, GCOV_COUNTS, bytes);
}

/* The rest of the sender's manifest describes a build that the counts no longer belong to. */
static void mark_untrained(PgoSide *repaired, const char *name)
{
    if (!repaired->manifest)
        repaired->manifest = manifest_new();
    json_object *objects = json_get(repaired->manifest, "objects");
    json_set_bool(json_ensure_object(objects, name), "untrained", true);
}

PgoSide *pgo_repair(const PgoCheck *check)
{
    g_autoptr(GHashTable) new_idents = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < check->misfits->len; i++) {
        const Misfit *misfit = &g_array_index(check->misfits, Misfit, i);
        if (misfit->repairable && misfit->function)
            apply(misfit, new_idents);
    }
    PgoSide *repaired = pgo_side_new();
    repaired->notes = gcov_entries_new();
    repaired->counts = gcov_entries_new();
    for (guint i = 0; i < check->receiver->notes->len; i++) {
        g_autofree char *name = name_of_counts(check->receiver, &check->objects[i]);
        if (check->objects[i].counts)
            add_object(repaired, &check->objects[i], name, new_idents);
        else if (manifest_is_untrained(check->sender->manifest, check->objects[i].notes->name))
            mark_untrained(repaired, check->objects[i].notes->name);
    }
    return repaired;
}
