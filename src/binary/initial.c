/* The values that writable variables start with. They belong to no function. */
#include "binary/compare.h"
#include "binary/names.h"

/* The variables that have their name to themselves, by key. */
static GHashTable *variables_of(Side *side)
{
    GHashTable *variables = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < side->binary->symbols->len; i++) {
        Symbol *symbol = &g_array_index(side->binary->symbols, Symbol, i);
        const Section *section = image_section_at(side->binary, symbol->address);
        if (symbol->size && section && section->kind == SECTION_VARIABLE &&
            side_key_count(side, symbol->key) == 1)
            g_hash_table_insert(variables, GSIZE_TO_POINTER(symbol->key), symbol);
    }
    return variables;
}

static bool starts_differently(Comparer *comparer, const Symbol *before, const Symbol *after)
{
    bool old_has_data = image_bytes(comparer->sides[0].binary, before->address, before->size);
    bool new_has_data = image_bytes(comparer->sides[1].binary, after->address, after->size);
    if (before->size != after->size || !old_has_data || !new_has_data)
        return before->size != after->size || old_has_data != new_has_data;
    return compare_constants(comparer, before->address, after->address,
                             MIN(before->size, G_MAXUINT)) > CHANGE_UNSURE;
}

GPtrArray *binary_diff_changed_variables(BinaryDiff *diff)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (binary_diff_of_copies(diff))
        return names;
    Comparer *comparer = binary_diff_comparer(diff);
    Function nowhere[] = {{comparer->sides[0].binary}, {comparer->sides[1].binary}};
    Assumption outside = {{&nowhere[0], &nowhere[1]}};
    g_autoptr(GHashTable) old = variables_of(&comparer->sides[0]),
                          new = variables_of(&comparer->sides[1]);
    const GArray *symbols = comparer->sides[1].binary->symbols;
    comparer->assumed = &outside;
    for (guint i = 0; i < symbols->len; i++) {
        const Symbol *after = &g_array_index(symbols, Symbol, i);
        const Symbol *before = g_hash_table_lookup(old, GSIZE_TO_POINTER(after->key));
        if (before && g_hash_table_contains(new, GSIZE_TO_POINTER(after->key)) &&
            starts_differently(comparer, before, after))
            g_ptr_array_add(names, symbol_display_name(after->name, false));
    }
    comparer->assumed = NULL;
    return names;
}
