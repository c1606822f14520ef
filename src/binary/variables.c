/* Variables are the same if their names are. Where names are missing or repeat, each use votes
 * for a pair of addresses, and the votes must add up to one consistent move of the data. */
#include "binary/compare.h"

static void vote(Comparer *comparer, uint64_t a, uint64_t b)
{
    const Assumption *outermost = comparer->assumed;
    while (outermost->outer)
        outermost = outermost->outer;
    g_array_append_val(comparer->votes, ((Vote){{a, b}, outermost->functions[0]}));
}

Change compare_variables(Comparer *comparer, uint64_t a, uint64_t b)
{
    Side *sides = comparer->sides;
    const Symbol *left = image_symbol_around(sides[0].binary, a);
    const Symbol *right = image_symbol_around(sides[1].binary, b);
    if (left && right) {
        if (a - left->address != b - right->address ||
            !share_a_name(comparer, left->address, right->address, false))
            return CHANGE_TARGET;
        if (side_key_count(&sides[0], left->key) > 1 || side_key_count(&sides[1], right->key) > 1)
            vote(comparer, a, b);
        return CHANGE_NONE;
    }
    if ((left || right) && sides[0].binary->has_symbols == sides[1].binary->has_symbols)
        return CHANGE_TARGET;
    /* A compiler's own constants have no name, and are writable if they need relocating. */
    if (sides[0].binary->has_symbols && sides[1].binary->has_symbols &&
        image_pointer_in(sides[0].binary, a, 64) && image_bytes(sides[1].binary, b, 1) &&
        image_bytes(sides[0].binary, a, 1))
        return compare_constants(comparer, a, b, 0);
    vote(comparer, a, b);
    return CHANGE_NONE;
}

static int by_both_addresses(const void *left, const void *right, void *first_side)
{
    const uint64_t *a = left, *b = right;
    guint which = GPOINTER_TO_UINT(first_side);
    int order = by_address(&a[which], &b[which]);
    return order ? order : by_address(&a[!which], &b[!which]);
}

static guint run_end(const GArray *votes, guint first, guint which)
{
    const Vote *all = (const Vote *)votes->data;
    guint end = first;
    while (end < votes->len && all[end].addresses[which] == all[first].addresses[which])
        end++;
    return end;
}

/* One variable cannot become two. Only a clear majority is believed. */
static void find_splits(GArray *votes, guint which, GHashTable *outvoted)
{
    g_array_sort_with_data(votes, by_both_addresses, GUINT_TO_POINTER(which));
    const Vote *all = (const Vote *)votes->data;
    for (guint first = 0, end; first < votes->len; first = end) {
        end = run_end(votes, first, which);
        uint64_t median = all[(first + end) / 2].addresses[!which];
        guint agreeing = 0;
        for (guint i = first; i < end; i++)
            agreeing += all[i].addresses[!which] == median;
        for (guint i = first; i < end; i++)
            if (all[i].addresses[!which] != median || 2 * agreeing <= end - first)
                g_hash_table_add(outvoted, (void *)all[i].function);
    }
}

static Span region_of(const Binary *binary, uint64_t address)
{
    const Section *section = image_section_at(binary, address);
    return section ? (Span){section->address, section->size}
                   : (Span){TLS_BASE, ABS(binary->tls_shift)};
}

static uint64_t shift_of(const Vote *vote)
{
    return vote->addresses[1] - vote->addresses[0];
}

/* How far the variable that has these Votes lies from where its two neighbours in one file put it;
 * 0 if they did not move alike. */
static uint64_t stray_distance(const Comparer *comparer, guint which, guint first, guint end)
{
    const GArray *votes = comparer->votes;
    const Vote *all = (const Vote *)votes->data;
    Span regions[] = {region_of(comparer->sides[0].binary, all[first].addresses[0]),
                      region_of(comparer->sides[1].binary, all[first].addresses[1])};
    uint64_t below = regions[1].address - regions[0].address;
    uint64_t above = below + regions[1].size - regions[0].size;
    if (first > 0 && all[first - 1].addresses[which] >= regions[which].address)
        below = shift_of(&all[first - 1]);
    if (end < votes->len &&
        all[end].addresses[which] - regions[which].address < regions[which].size)
        above = shift_of(&all[end]);
    uint64_t distance = shift_of(&all[(first + end) / 2]) - below;
    return below == above ? MIN(distance, -distance) : 0;
}

typedef struct {
    GHashTable *outvoted, *doubted;
    GHashTable *misplaced; /* NEW's addresses that are out of step with their neighbours there */
    bool reordered;
} Tally;

/* Where the linker reordered the data, neighbours may move alike by chance. If several functions
 * then agree, the doubt is about their variable, and is reported once. */
static void doubt(Tally *tally, const Vote *first, const Vote *last)
{
    bool shared = false;
    for (const Vote *vote = first; vote <= last; vote++)
        shared |= vote->function != first->function;
    if (shared && tally->reordered)
        g_hash_table_add(tally->doubted,
                         GSIZE_TO_POINTER(first[(last - first + 1) / 2].addresses[1]));
    else
        for (const Vote *vote = first; vote <= last; vote++)
            g_hash_table_add(tally->outvoted, (void *)vote->function);
}

/* A nameless variable whose neighbours both moved by the same distance moved by that too. If it
 * seems not to have, the instruction now uses another field or element. One that went far may also
 * have left a gap that padding filled, so it must be out of step at its new place as well.
 * NEW's turn comes first. */
static void find_strays(const Comparer *comparer, guint which, Tally *tally)
{
    enum { NEAR = 64 };
    const Vote *all = (const Vote *)comparer->votes->data;
    for (guint first = 0, end; first < comparer->votes->len; first = end) {
        end = run_end(comparer->votes, first, which);
        const uint64_t *addresses = all[(first + end) / 2].addresses;
        uint64_t distance = stray_distance(comparer, which, first, end);
        if (!distance || (image_symbol_around(comparer->sides[0].binary, addresses[0]) &&
                          image_symbol_around(comparer->sides[1].binary, addresses[1])))
            continue;
        if (which == 1)
            g_hash_table_add(tally->misplaced, GSIZE_TO_POINTER(addresses[1]));
        else if (distance <= NEAR ||
                 g_hash_table_contains(tally->misplaced, GSIZE_TO_POINTER(addresses[1])))
            doubt(tally, &all[first], &all[end - 1]);
    }
}

/* One changed use puts sorted Votes out of order once; another link order does so often. */
static bool are_reordered(const GArray *votes)
{
    enum { OFTEN = 4 };
    const Vote *all = (const Vote *)votes->data;
    guint steps_back = 0;
    for (guint i = 1; i < votes->len; i++)
        steps_back += all[i].addresses[0] < all[i - 1].addresses[0];
    return steps_back >= OFTEN;
}

GHashTable *comparer_outvoted(Comparer *comparer)
{
    g_autoptr(GHashTable) misplaced = g_hash_table_new(NULL, NULL);
    Tally tally = {g_hash_table_new(NULL, NULL), comparer->doubted, misplaced};
    find_splits(comparer->votes, 1, tally.outvoted);
    tally.reordered = are_reordered(comparer->votes);
    find_strays(comparer, 1, &tally);
    find_splits(comparer->votes, 0, tally.outvoted);
    find_strays(comparer, 0, &tally);
    return tally.outvoted;
}
