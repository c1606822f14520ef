#include "pgo/folder.h"

typedef struct {
    GcovEntry *wanted, *offered;
    guint tail;   /* path components in common */
    guint shared; /* functions in common */
} Candidate;

typedef struct {
    GHashTable *pairs; /* wanted to offered */
    GHashTable *taken; /* the offered that have a partner */
} Pairing;

guint path_shared_tail(const char *a, const char *b)
{
    size_t i = strlen(a), j = strlen(b);
    guint components = 0;
    for (; i && j && a[i - 1] == b[j - 1]; i--, j--)
        components += (i == 1 || a[i - 2] == '/') && (j == 1 || b[j - 2] == '/');
    return components;
}

static guint shared_functions(const GcovFile *wanted, const GcovFile *offered)
{
    guint shared = 0;
    for (guint i = 0; i < wanted->functions->len; i++) {
        const GcovFunction *function = wanted->functions->pdata[i];
        const GcovFunction *twin = gcov_find(offered, function->ident);
        shared += twin && twin->graph_checksum == function->graph_checksum;
    }
    return shared;
}

static int compare_candidates(const void *a, const void *b)
{
    const Candidate *x = a, *y = b;
    return x->tail != y->tail ? (int)y->tail - (int)x->tail : (int)y->shared - (int)x->shared;
}

/* Keys under which an entry looks for partners; the caller frees them. */
typedef GPtrArray *KeysOf(const GcovEntry *entry);

static GPtrArray *keys_new(char *first)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(keys, first);
    return keys;
}

static GPtrArray *path_keys(const GcovEntry *entry)
{
    return keys_new(g_strdup(entry->name));
}

static GPtrArray *base_name_keys(const GcovEntry *entry)
{
    return keys_new(g_path_get_basename(entry->name));
}

/* Renaming an object changes the idents of its static functions, but not their line checksums;
 * moving it changes those too, but not the idents of public ones. */
static GPtrArray *function_keys(const GcovEntry *entry)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < entry->file->functions->len; i++) {
        const GcovFunction *function = entry->file->functions->pdata[i];
        g_ptr_array_add(keys, g_strdup_printf("%x/%x", function->ident, function->graph_checksum));
        g_ptr_array_add(keys, g_strdup_printf("%x", function->line_checksum));
    }
    return keys;
}

static GHashTable *index_free_entries(const Pairing *pairing, const GPtrArray *offered,
                                      KeysOf *keys_of)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < offered->len; i++) {
        if (g_hash_table_contains(pairing->taken, offered->pdata[i]))
            continue;
        g_autoptr(GPtrArray) keys = keys_of(offered->pdata[i]);
        for (guint k = 0; k < keys->len; k++) {
            GPtrArray *bucket = g_hash_table_lookup(index, keys->pdata[k]);
            if (!bucket)
                g_hash_table_insert(index, g_strdup(keys->pdata[k]), bucket = g_ptr_array_new());
            g_ptr_array_add(bucket, offered->pdata[i]);
        }
    }
    return index;
}

static void propose_by_name(GArray *candidates, GcovEntry *wanted, const GPtrArray *keys,
                            GHashTable *index)
{
    const GPtrArray *bucket = g_hash_table_lookup(index, keys->pdata[0]);
    for (guint i = 0; bucket && i < bucket->len; i++) {
        GcovEntry *offered = bucket->pdata[i];
        Candidate candidate = {wanted, offered, path_shared_tail(wanted->name, offered->name),
                               shared_functions(wanted->file, offered->file)};
        g_array_append_val(candidates, candidate);
    }
}

/* Only a function that a single file holds is evidence: inline ones are in many. */
static void propose_by_functions(GArray *candidates, GcovEntry *wanted, const GPtrArray *keys,
                                 GHashTable *index)
{
    g_autoptr(GHashTable) votes = g_hash_table_new(NULL, NULL);
    Candidate best = {.wanted = wanted};
    for (guint k = 0; k < keys->len; k++) {
        const GPtrArray *bucket = g_hash_table_lookup(index, keys->pdata[k]);
        if (!bucket || bucket->len != 1)
            continue;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(votes, bucket->pdata[0])) + 1;
        g_hash_table_insert(votes, bucket->pdata[0], GUINT_TO_POINTER(count));
        if (count > best.shared)
            best = (Candidate){.wanted = wanted, .offered = bucket->pdata[0], .shared = count};
    }
    if (best.offered && 2 * best.shared >= wanted->file->functions->len)
        g_array_append_val(candidates, best);
}

static void pair_round(Pairing *pairing, const GPtrArray *wanted, const GPtrArray *offered,
                       KeysOf *keys_of)
{
    if (g_hash_table_size(pairing->taken) == MIN(wanted->len, offered->len))
        return;
    g_autoptr(GHashTable) index = index_free_entries(pairing, offered, keys_of);
    g_autoptr(GArray) candidates = g_array_new(false, false, sizeof(Candidate));
    for (guint i = 0; i < wanted->len; i++) {
        if (g_hash_table_contains(pairing->pairs, wanted->pdata[i]))
            continue;
        g_autoptr(GPtrArray) keys = keys_of(wanted->pdata[i]);
        if (keys_of == function_keys)
            propose_by_functions(candidates, wanted->pdata[i], keys, index);
        else
            propose_by_name(candidates, wanted->pdata[i], keys, index);
    }
    g_array_sort(candidates, compare_candidates);
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *next = &g_array_index(candidates, Candidate, i);
        if (!g_hash_table_contains(pairing->pairs, next->wanted) &&
            g_hash_table_add(pairing->taken, next->offered))
            g_hash_table_insert(pairing->pairs, next->wanted, next->offered);
    }
}

GHashTable *gcov_entries_pair(const GPtrArray *wanted, const GPtrArray *offered, bool renamed)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    Pairing pairing = {.pairs = g_hash_table_new(NULL, NULL), .taken = taken};
    pair_round(&pairing, wanted, offered, path_keys);
    pair_round(&pairing, wanted, offered, base_name_keys);
    if (renamed)
        pair_round(&pairing, wanted, offered, function_keys);
    return pairing.pairs;
}
