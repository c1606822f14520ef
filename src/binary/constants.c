/* Read-only data is compared by its contents, and the addresses in it by what they lead to. */
#include "binary/compare.h"
#include "binary/rtti.h"

enum { DEEPEST = 500 }; /* pointers followed in a row */

/* Its table moved and it did not, though everything around where it would point did. */
static bool is_mere_number(const Comparer *comparer, const Pointer *left, const Pointer *right)
{
    enum { CONTEXT = 8 };
    const uint8_t *x = image_bytes(comparer->sides[0].binary, left->target - CONTEXT, 2 * CONTEXT);
    const uint8_t *y = image_bytes(comparer->sides[1].binary, right->target - CONTEXT, 2 * CONTEXT);
    return left->target == right->target && left->address != right->address && x && y &&
           memcmp(x, y, CONTEXT) != 0 && memcmp(x + CONTEXT, y + CONTEXT, CONTEXT) != 0;
}

static Change compare_pointers(Comparer *comparer, const Pointer *left, const Pointer *right)
{
    if (left->kind == POINTER_GUESSED && right->kind == POINTER_GUESSED) {
        const Section *section = image_section_at(comparer->sides[0].binary, left->target);
        if (section->kind == SECTION_CODE && !compare_places(comparer, left->target, right->target))
            return CHANGE_NONE;
        const Function *own = comparer->assumed->functions[0];
        if (left->target - own->address < own->size)
            return CHANGE_DATA;
        return is_mere_number(comparer, left, right)
                   ? CHANGE_NONE
                   : compare_numbers(comparer, left->target, right->target);
    }
    /* The slot through which a library finds all of its own thread-local variables. */
    if (left->target == TLS_BASE && right->target == TLS_BASE)
        return CHANGE_NONE;
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    if (rtti_names_type(before, left->address) && rtti_names_type(after, right->address))
        return strcmp(rtti_type_name(before, left->address - 8),
                      rtti_type_name(after, right->address - 8))
                   ? CHANGE_DATA
                   : CHANGE_NONE;
    Change change = compare_targets(comparer, left->target, right->target, 0);
    uint64_t length = image_word(before, left->address + 8);
    return change && same_counted_string(comparer, left->target, right->target, length)
               ? CHANGE_NONE
               : change;
}

Change compare_bytes(Comparer *comparer, uint64_t a, uint64_t b, uint64_t size)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    const uint8_t *x = image_bytes(before, a, size), *y = image_bytes(after, b, size);
    if (!x || !y)
        return CHANGE_UNSURE;
    for (uint64_t at = 0; at < size;) {
        const Pointer *left = image_pointer_in(before, a + at, size - at);
        const Pointer *right = image_pointer_in(after, b + at, size - at);
        uint64_t next = MIN(left ? left->address - a : size, right ? right->address - b : size);
        const Pointer *first = left && left->address - a == next ? left : right;
        uint64_t end = first ? MIN(size, next + first->size) : size;
        bool overhangs = next + 8 > size && before->is_fixed;
        if (memcmp(x + at, y + at, next - at) != 0)
            return CHANGE_DATA;
        if (left && right && left->address - a == right->address - b && !overhangs) {
            Change change = compare_pointers(comparer, left, right);
            if (change)
                return change == CHANGE_UNSURE ? change : CHANGE_DATA;
            if (left->kind == POINTER_GUESSED && left->target != right->target)
                comparer_followed(comparer, left->address, right->address, left->size);
        } else if (next < size) {
            if ((first && first->kind != POINTER_GUESSED && !overhangs) ||
                memcmp(x + next, y + next, end - next) != 0)
                return CHANGE_DATA;
        }
        at = end;
    }
    return CHANGE_NONE;
}

static Change compare_objects(Comparer *comparer, uint64_t a, uint64_t b)
{
    const Symbol *left = image_symbol_around(comparer->sides[0].binary, a);
    const Symbol *right = image_symbol_around(comparer->sides[1].binary, b);
    bool one_stripped =
        comparer->sides[0].binary->has_symbols != comparer->sides[1].binary->has_symbols;
    if (!left && !right)
        return compare_nameless(comparer, a, b);
    if (!left || !right) {
        /* Compilers name a constant or not as they please, and stripping takes names away. */
        const Symbol *named = left ? left : right;
        uint64_t offset = (left ? a : b) - named->address;
        Change change = compare_bytes(comparer, a - offset, b - offset, named->size);
        return change && !one_stripped ? CHANGE_TARGET : change;
    }
    bool same_name = left->key == right->key;
    if (a - left->address != b - right->address)
        return CHANGE_TARGET;
    Change change = CHANGE_DATA;
    uint64_t sizes[] = {left->size, right->size};
    if (left->size == right->size &&
        !compare_jump_tables(comparer, (uint64_t[]){left->address, right->address}, sizes, &change))
        change = compare_bytes(comparer, left->address, right->address, left->size);
    return change && !same_name ? CHANGE_TARGET : change;
}

/* Data may point back at itself, so a pair counts as the same while it is being compared.
 * If it then differs, whatever was concluded from that is forgotten. */
static Change compare_once(Comparer *comparer, uint64_t a, uint64_t b)
{
    void *known;
    if (g_hash_table_lookup_extended(comparer->known, &(AddressPair){a, b}, NULL, &known))
        return GPOINTER_TO_INT(known);
    if (comparer->depth >= DEEPEST)
        return CHANGE_UNSURE;

    AddressPair *key = g_memdup2(&(AddressPair){a, b}, sizeof *key);
    guint mark = comparer->trail->len;
    g_hash_table_insert(comparer->known, key, GINT_TO_POINTER(CHANGE_NONE));
    g_ptr_array_add(comparer->trail, key);
    comparer->depth++;
    Change change = compare_objects(comparer, a, b);
    comparer->depth--;
    for (guint i = mark; change && i < comparer->trail->len; i++)
        g_hash_table_remove(comparer->known, comparer->trail->pdata[i]);
    if (change)
        g_hash_table_insert(comparer->known, g_memdup2(&(AddressPair){a, b}, sizeof *key),
                            GINT_TO_POINTER(change));
    if (change || mark == 0)
        g_ptr_array_set_size(comparer->trail, (int)mark);
    return change;
}

Change compare_constants(Comparer *comparer, uint64_t a, uint64_t b, guint size)
{
    Change change = CHANGE_UNSURE;
    if (!size) {
        change = compare_once(comparer, a, b);
    } else if (comparer->depth < DEEPEST) {
        comparer->depth += DEEPEST / 10; /* only a damaged GOT points at itself */
        change = compare_bytes(comparer, a, b, size);
        comparer->depth -= DEEPEST / 10;
    }
    const Binary *before = comparer->sides[0].binary;
    bool stripped = !before->has_symbols || !comparer->sides[1].binary->has_symbols;
    size_t length;
    if (change && stripped && !(image_text(before, a, &length) && length >= 4))
        g_hash_table_add(comparer->differing, g_memdup2(&(AddressPair){a, b}, sizeof(AddressPair)));
    const Section *section = image_section_at(before, a);
    return change == CHANGE_DATA && section && section->kind == SECTION_GOT ? CHANGE_TARGET
                                                                            : change;
}
