#include "profile/match.h"

#include <string.h>

typedef struct {
    Image *images[2];
    BinaryDiff *diff; /* NULL if they cannot be compared */
} CachedDiff;

static void cached_diff_clear(CachedDiff *cached)
{
    g_clear_pointer(&cached->diff, binary_diff_free);
}

Matching *matching_new(void)
{
    Matching *matching = g_new(Matching, 1);
    matching->tallies[0] = tally_new();
    matching->tallies[1] = tally_new();
    matching->routines = g_ptr_array_new_with_free_func(g_free);
    matching->by_site = g_hash_table_new(NULL, NULL);
    matching->diffs = g_array_new(false, false, sizeof(CachedDiff));
    g_array_set_clear_func(matching->diffs, (GDestroyNotify)cached_diff_clear);
    return matching;
}

void matching_free(Matching *matching)
{
    g_array_unref(matching->diffs);
    g_hash_table_unref(matching->by_site);
    g_ptr_array_unref(matching->routines);
    tally_free(matching->tallies[1]);
    tally_free(matching->tallies[0]);
    g_free(matching);
}

/* The ways in which two files can be counterparts, surest first. */
typedef enum { ALIKE_FILE, ALIKE_NAME, ALIKE_STEM, ALIKE_KIND, ALIKE_COUNT } Likeness;

static bool is_library(const char *name)
{
    return g_str_has_suffix(name, ".so") || strstr(name, ".so.") || name[0] == '[';
}

static bool are_alike(const Image *first, const Image *second, Likeness likeness)
{
    const char *a = image_name(first), *b = image_name(second);
    size_t stem = strcspn(a, ".0123456789");
    switch (likeness) {
    case ALIKE_FILE:
        return first == second;
    case ALIKE_NAME:
        return g_str_equal(a, b);
    case ALIKE_STEM:
        return stem == strcspn(b, ".0123456789") && strncmp(a, b, stem) == 0;
    default:
        return is_library(a) == is_library(b) && a[0] != '[' && b[0] != '[';
    }
}

/* For each side, a table from its Images to their counterparts. */
static void pair_images(const Matching *matching, GHashTable *partners[2])
{
    const GPtrArray *before = matching->tallies[0]->images, *after = matching->tallies[1]->images;
    for (guint side = 0; side < 2; side++)
        partners[side] = g_hash_table_new(NULL, NULL);
    for (Likeness likeness = 0; likeness < ALIKE_COUNT; likeness++) {
        for (guint i = 0; i < before->len; i++) {
            for (guint j = 0; j < after->len; j++) {
                Image *a = before->pdata[i], *b = after->pdata[j];
                if (!g_hash_table_contains(partners[0], a) &&
                    !g_hash_table_contains(partners[1], b) && are_alike(a, b, likeness)) {
                    g_hash_table_insert(partners[0], a, b);
                    g_hash_table_insert(partners[1], b, a);
                }
            }
        }
    }
}

static BinaryDiff *diff_of(Matching *matching, Image *const images[2])
{
    for (guint i = 0; i < matching->diffs->len; i++) {
        const CachedDiff *cached = &g_array_index(matching->diffs, CachedDiff, i);
        if (cached->images[0] == images[0] && cached->images[1] == images[1])
            return cached->diff;
    }
    Binary *before = image_binary(images[0]), *after = image_binary(images[1]);
    CachedDiff cached = {{images[0], images[1]},
                         before && after ? binary_diff_new(before, after, NULL) : NULL};
    g_array_append_val(matching->diffs, cached);
    return cached.diff;
}

static CodeState state_of(FunctionStatus status)
{
    static const CodeState states[] = {
        [FUNCTION_IDENTICAL] = CODE_IDENTICAL, [FUNCTION_MOVED] = CODE_MOVED,
        [FUNCTION_CHANGED] = CODE_CHANGED,     [FUNCTION_ADDED] = CODE_ADDED,
        [FUNCTION_REMOVED] = CODE_REMOVED,
    };
    return states[status];
}

/* Describes the Site's Routine, and returns what both of that Routine's Sites have in common. */
static gconstpointer describe(Matching *matching, const Site *site, guint side, Image *partner,
                              Routine *routine)
{
    *routine = (Routine){.name = site->name, .image = site->image, .state = CODE_UNKNOWN};
    if (site->method) {
        routine->state = CODE_JIT;
        const Site *first = g_hash_table_lookup(matching->tallies[0]->by_method, site->method);
        return first ? first : site;
    }
    if (!site->image)
        return NULL;
    if (!partner || partner == site->image) {
        /* A library may be missing from a side's list only because it was hardly used. */
        routine->state = partner || is_library(image_name(site->image)) ? CODE_SHARED
                         : side                                         ? CODE_ADDED
                                                                        : CODE_REMOVED;
        return site->function ? (gconstpointer)site->function : site->image;
    }
    Image *images[2];
    images[side] = site->image;
    images[!side] = partner;
    routine->image = images[1];
    if (!site->function)
        return images[0];
    routine->diff = diff_of(matching, images);
    if (!routine->diff)
        return site;
    routine->pair = binary_diff_find(routine->diff, site->function);
    routine->name = function_pair_name(routine->pair);
    routine->state = state_of(routine->pair->status);
    return routine->pair;
}

void matching_update(Matching *matching)
{
    g_hash_table_remove_all(matching->by_site);
    g_ptr_array_set_size(matching->routines, 0);
    GHashTable *partners[2];
    pair_images(matching, partners);
    g_autoptr(GHashTable) by_key = g_hash_table_new(NULL, NULL);
    for (guint side = 0; side < 2; side++) {
        const GPtrArray *sites = matching->tallies[side]->sites;
        for (guint i = 0; i < sites->len; i++) {
            Site *site = sites->pdata[i];
            Routine found;
            gconstpointer key = describe(matching, site, side,
                                         g_hash_table_lookup(partners[side], site->image), &found);
            Routine *routine = g_hash_table_lookup(by_key, key);
            if (!routine || routine->sites[side]) {
                found.index = matching->routines->len;
                routine = g_memdup2(&found, sizeof found);
                g_ptr_array_add(matching->routines, routine);
                g_hash_table_insert(by_key, (gpointer)key, routine);
            }
            routine->sites[side] = site;
            g_hash_table_insert(matching->by_site, site, routine);
        }
        g_hash_table_unref(partners[side]);
    }
}

const Routine *matching_routine(const Matching *matching, const Site *site)
{
    return g_hash_table_lookup(matching->by_site, site);
}

static bool has_copy_of(const GPtrArray *images, const Image *image)
{
    for (guint i = 0; i < images->len; i++)
        if (image_same_bytes(images->pdata[i], image))
            return true;
    return false;
}

bool matching_same_files(const Matching *matching)
{
    for (guint side = 0; side < 2; side++) {
        const GPtrArray *images = matching->tallies[side]->images;
        for (guint i = 0; i < images->len; i++)
            if (image_name(images->pdata[i])[0] != '[' &&
                !has_copy_of(matching->tallies[!side]->images, images->pdata[i]))
                return false;
    }
    return true;
}

bool routine_changed(const Routine *routine)
{
    return routine->state == CODE_CHANGED || routine->state == CODE_ADDED ||
           routine->state == CODE_REMOVED;
}

const Site *routine_site(const Routine *routine)
{
    return routine->sites[routine->sites[1] != NULL];
}

double routine_seconds(const Routine *routine, guint side)
{
    return routine->sites[side] ? routine->sites[side]->user_s : 0;
}

double routine_gain(const Routine *routine)
{
    return routine_seconds(routine, 1) - routine_seconds(routine, 0);
}

const char *code_state_name(CodeState state)
{
    static const char *const names[] = {"shared", "identical", "moved", "changed",
                                        "added",  "removed",   "jit",   "unknown"};
    return names[state];
}
