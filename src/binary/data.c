/* Initial values, start-up lists and unwind rules: what changes a program but no function. */
#include "binary/data.h"

#include "binary/names.h"
#include <inttypes.h>

Claim *search_claim(DataSearch *search, DifferenceKind kind, const char *name, uint64_t a,
                    uint64_t b)
{
    const Side *sides = search->comparer->sides;
    Claim claim = {{{sides[0].binary}, {sides[1].binary}}, {a, b}, .kind = kind, .name = name};
    g_ptr_array_add(search->claims, g_memdup2(&claim, sizeof claim));
    return search->claims->pdata[search->claims->len - 1];
}

Difference *search_report(DataSearch *search, DifferenceKind kind, const char *name)
{
    g_array_append_val(search->found, ((Difference){kind, g_utf8_make_valid(name, -1)}));
    return &g_array_index(search->found, Difference, search->found->len - 1);
}

static bool has_name_to_itself(Side *side, const Symbol *symbol)
{
    const Section *section = image_section_at(side->binary, symbol->address);
    return symbol->size && section && section->kind == SECTION_VARIABLE &&
           side_key_count(side, symbol->key) == 1;
}

static void claim_named_variables(DataSearch *search, GHashTable *claimed)
{
    Side *sides = search->comparer->sides;
    g_autoptr(GHashTable) old = g_hash_table_new(NULL, NULL);
    for (guint which = 0; which < 2; which++) {
        for (guint i = 0; i < sides[which].binary->symbols->len; i++) {
            Symbol *symbol = &g_array_index(sides[which].binary->symbols, Symbol, i);
            if (!has_name_to_itself(&sides[which], symbol))
                continue;
            const Symbol *before = g_hash_table_lookup(old, GSIZE_TO_POINTER(symbol->key));
            if (which == 0)
                g_hash_table_insert(old, GSIZE_TO_POINTER(symbol->key), symbol);
            else if (before && g_hash_table_add(claimed, GSIZE_TO_POINTER(symbol->address)))
                search_claim(search, DIFFERENCE_VARIABLE, symbol->name, before->address,
                             symbol->address);
        }
    }
}

/* The other variables are paired by what uses them: a function, or something claimed before. */
static void claim_voted(DataSearch *search, const Vote *vote, GHashTable *claimed)
{
    const Side *sides = search->comparer->sides;
    const Symbol *symbol = image_symbol_around(sides[1].binary, vote->addresses[1]);
    bool doubted =
        g_hash_table_contains(search->comparer->doubted, GSIZE_TO_POINTER(vote->addresses[1]));
    symbol = doubted ? NULL : symbol;
    uint64_t offset = symbol ? vote->addresses[1] - symbol->address : 0;
    if (!g_hash_table_add(claimed, GSIZE_TO_POINTER(vote->addresses[1] - offset)))
        return;
    Claim *claim = search_claim(search, DIFFERENCE_VARIABLE, symbol ? symbol->name : NULL,
                                vote->addresses[0] - offset, vote->addresses[1] - offset);
    claim->user = vote->function->code ? sides[0].partners[vote->function->index]
                                       : ((const Claim *)vote->function)->user;
}

/* The loader, or code with the linker's __start_NAME, walks these from end to end. */
static bool is_list(const Section *section)
{
    return section->data && section->kind > SECTION_STUBS && section->kind != SECTION_LINKER &&
           (section->type != SHT_PROGBITS || section->name[0] != '.' ||
            g_str_equal(section->name, ".ctors") || g_str_equal(section->name, ".dtors"));
}

static void claim_lists(DataSearch *search)
{
    const Binary *before = search->comparer->sides[0].binary;
    const Binary *after = search->comparer->sides[1].binary;
    for (guint i = 0; !after->is_object && i < after->sections->len; i++) {
        const Section *list = &g_array_index(after->sections, Section, i);
        const Section *old = is_list(list) ? image_section_named(before, list->name) : NULL;
        if (old && old->size != list->size)
            search_report(search, DIFFERENCE_LIST, list->name);
        else if (old)
            search_claim(search, DIFFERENCE_LIST, list->name, old->address, list->address)->size =
                list->size;
    }
}

static Change compare_initial_values(Comparer *comparer, uint64_t a, uint64_t b)
{
    Side *sides = comparer->sides;
    const Symbol *left = image_symbol_around(sides[0].binary, a);
    const Symbol *right = image_symbol_around(sides[1].binary, b);
    if (left && right && left->size != right->size)
        return CHANGE_DATA;
    bool has_data[] = {image_bytes(sides[0].binary, a, 1), image_bytes(sides[1].binary, b, 1)};
    if (has_data[0] && has_data[1])
        return compare_constants(comparer, a, b, 0);
    if (!has_data[0] && !has_data[1])
        return CHANGE_NONE;
    Side *side = &sides[has_data[1]];
    uint64_t address = has_data[1] ? b : a;
    uint64_t size = left && right ? left->size : side_extent(side, address, true);
    return image_only_zeros(side->binary, address, size) ? CHANGE_NONE : CHANGE_DATA;
}

static void check_claim(Comparer *comparer, Claim *claim)
{
    uint64_t a = claim->addresses[0], b = claim->addresses[1];
    Assumption outside = {{&claim->stand_ins[0], &claim->stand_ins[1]}};
    comparer->assumed = &outside;
    claim->change = claim->kind == DIFFERENCE_VARIABLE ? compare_initial_values(comparer, a, b)
                    : claim->size ? compare_constants(comparer, a, b, MIN(claim->size, G_MAXUINT))
                                  : compare_targets(comparer, a, b, 0);
    comparer->assumed = NULL;
}

static char *claim_name(const Claim *claim)
{
    if (claim->name)
        return symbol_display_name(claim->name, false);
    const Section *section = image_section_at(claim->stand_ins[1].binary, claim->addresses[1]);
    return g_strdup_printf("%s+%#" PRIx64, section ? section->name : "",
                           claim->addresses[1] - (section ? section->address : 0));
}

static void report_claims(DataSearch *search)
{
    g_autoptr(GHashTable) outvoted = comparer_outvoted(search->comparer);
    for (guint i = 0; i < search->claims->len; i++) {
        const Claim *claim = search->claims->pdata[i];
        bool doubted =
            g_hash_table_contains(search->comparer->doubted, GSIZE_TO_POINTER(claim->addresses[1]));
        if (!claim->change && !doubted && !g_hash_table_contains(outvoted, claim))
            continue;
        g_autofree char *name = claim_name(claim);
        Difference *difference = search_report(search, claim->kind, name);
        difference->user = claim->user;
        difference->unsure = claim->change <= CHANGE_UNSURE;
    }
}

/* The rules count bytes, so they can be compared only between functions that are padded alike. */
static bool unwinds_alike(const Side sides[2], const Function *before, const Function *after)
{
    guint counts[2];
    const Frame *a = function_frames(before, &counts[0]), *b = function_frames(after, &counts[1]);
    for (guint i = 0; i < MIN(counts[0], counts[1]); i++)
        if (a[i].rules != b[i].rules && sides_same_padding(sides, before, after))
            return false;
    return counts[0] == counts[1];
}

static void search_unwind_rules(DataSearch *search)
{
    const Side *sides = search->comparer->sides;
    for (guint i = 0; i < sides[1].binary->functions->len; i++) {
        const Function *after = binary_function(sides[1].binary, i);
        if (!unwinds_alike(sides, sides[1].partners[i], after))
            search_report(search, DIFFERENCE_UNWIND, function_name(after));
    }
}

static void difference_clear(void *data)
{
    Difference *difference = data;
    g_free(difference->name);
    g_free(difference->values[0]);
    g_free(difference->values[1]);
}

static bool found_in_data(const DataSearch *search)
{
    for (guint i = 0; i < search->found->len; i++)
        if (g_array_index(search->found, Difference, i).kind <= DIFFERENCE_LIST)
            return true;
    return false;
}

GArray *data_differences(Comparer *comparer, bool functions_same)
{
    g_autoptr(GPtrArray) claims = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
    DataSearch search = {comparer, claims, g_array_new(false, false, sizeof(Difference))};
    g_array_set_clear_func(search.found, difference_clear);
    claim_named_variables(&search, claimed);
    search_loading(&search, functions_same);
    if (functions_same)
        claim_lists(&search);
    for (guint checked = 0, voted = 0; checked < claims->len || voted < comparer->votes->len;) {
        if (voted < comparer->votes->len)
            claim_voted(&search, &g_array_index(comparer->votes, Vote, voted++), claimed);
        else
            check_claim(comparer, claims->pdata[checked++]);
    }
    report_claims(&search);
    if (functions_same && !found_in_data(&search))
        search_sections(&search);
    if (functions_same)
        search_unwind_rules(&search);
    return search.found;
}
