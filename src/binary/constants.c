/* Read-only data is compared by its contents, and the addresses in it by what they lead to. */
#include "binary/compare.h"
#include "binary/names.h"

enum { DEEPEST = 500 }; /* pointers followed in a row */

static Change compare_pointers(Comparer *comparer, const Pointer *left, const Pointer *right)
{
    if (left->kind == POINTER_GUESSED && right->kind == POINTER_GUESSED) {
        const Section *section = image_section_at(comparer->sides[0].binary, left->target);
        if (section->kind == SECTION_CODE && !compare_places(comparer, left->target, right->target))
            return CHANGE_NONE;
        const Function *own = comparer->assumed->functions[0];
        if (left->target - own->address < own->size)
            return CHANGE_DATA;
        return compare_numbers(comparer, left->target, right->target);
    }
    /* The slot through which a library finds all of its own thread-local variables. */
    if (left->target == TLS_BASE && right->target == TLS_BASE)
        return CHANGE_NONE;
    Change change = compare_targets(comparer, left->target, right->target, 0);
    uint64_t length = image_word(comparer->sides[0].binary, left->address + 8);
    return change && same_counted_string(comparer, left->target, right->target, length)
               ? CHANGE_NONE
               : change;
}

static Change compare_bytes(Comparer *comparer, uint64_t a, uint64_t b, uint64_t size)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    const uint8_t *x = image_bytes(before, a, size), *y = image_bytes(after, b, size);
    if (!x || !y)
        return CHANGE_UNSURE;
    for (uint64_t at = 0; at < size;) {
        const Pointer *left = image_pointer_in(before, a + at, size - at);
        const Pointer *right = image_pointer_in(after, b + at, size - at);
        uint64_t next = MIN(left ? left->address - a : size, right ? right->address - b : size);
        uint64_t end = MIN(size, next + 8);
        bool overhangs = next + 8 > size && before->is_fixed;
        if (memcmp(x + at, y + at, next - at) != 0)
            return CHANGE_DATA;
        if (left && right && left->address - a == right->address - b && !overhangs) {
            Change change = compare_pointers(comparer, left, right);
            if (change)
                return change == CHANGE_UNSURE ? change : CHANGE_DATA;
        } else if (next < size) {
            const Pointer *only = left && left->address - a == next ? left : right;
            if ((only && only->kind != POINTER_GUESSED && !overhangs) ||
                memcmp(x + next, y + next, end - next) != 0)
                return CHANGE_DATA;
        }
        at = end;
    }
    return CHANGE_NONE;
}

static bool only_zeros(const Binary *binary, uint64_t address, uint64_t size)
{
    const uint8_t *bytes = image_bytes(binary, address, size);
    for (uint64_t i = 0; bytes && i < size; i++)
        if (bytes[i])
            return false;
    return size == 0 || (bytes && !image_pointer_in(binary, address, size));
}

static bool has_unused_string(Side *side, const Section *section, const char *text, size_t size)
{
    const uint8_t *end = section->data + section->size;
    for (const uint8_t *at = section->data; (at = memmem(at, end - at, text, size)); at++) {
        uint64_t address = section->address + (at - section->data);
        if ((at == section->data || !g_ascii_isprint(at[-1]) || address % 8 == 0) &&
            !side_is_anchor(side, address, false))
            return true;
    }
    return false;
}

/* Whether an extent, from the byte at which it starts to differ, holds only strings that lie unused
 * on the other side too. Linkers keep those of discarded code, wherever they happen to fall. */
static bool ends_in_stray_text(Comparer *comparer, guint which, const uint64_t starts[2],
                               uint64_t from, uint64_t extent)
{
    Side *other = &comparer->sides[!which];
    const Binary *binary = comparer->sides[which].binary;
    const uint8_t *bytes = image_bytes(binary, starts[which], extent);
    while (from > 0 && from < extent && g_ascii_isprint(bytes[from - 1]) && bytes[from] &&
           (starts[which] + from) % 8)
        from--;
    for (size_t length = 0; from < extent; from += length + 1) {
        const char *text = image_text(binary, starts[which] + from, &length);
        if (!text ||
            (length && (from == 0 ||
                        !has_unused_string(other, image_section_at(other->binary, starts[!which]),
                                           text, length + 1))))
            return false;
    }
    return true;
}

static bool only_stray_text_differs(Comparer *comparer, const uint64_t starts[2],
                                    const uint64_t extents[2])
{
    uint64_t common = MIN(extents[0], extents[1]), same = 0;
    const uint8_t *x = image_bytes(comparer->sides[0].binary, starts[0], common);
    const uint8_t *y = image_bytes(comparer->sides[1].binary, starts[1], common);
    if (!x || !y || extents[0] == extents[1] ||
        image_pointer_in(comparer->sides[0].binary, starts[0], common))
        return false;
    while (same < common && x[same] == y[same])
        same++;
    return same > 0 && ends_in_stray_text(comparer, 0, starts, same, extents[0]) &&
           ends_in_stray_text(comparer, 1, starts, same, extents[1]);
}

/* A string may go on past the next anchor, since linkers let strings share their ends. */
static bool is_c_string(const Comparer *comparer, uint64_t a, size_t *length)
{
    const Binary *binary = comparer->sides[0].binary;
    const char *user = comparer->assumed->functions[0]->symbol;
    bool counts_lengths = binary->has_counted_strings && (!user || symbol_is_rust_or_go(user));
    return !counts_lengths && image_text(binary, a, length) && *length > 0 &&
           !image_pointer_in(binary, a, 1);
}

static bool found_to_differ(const Comparer *comparer, uint64_t a, uint64_t b)
{
    return g_hash_table_contains(comparer->differing, &(AddressPair){a, b});
}

static Change compare_extents(Comparer *comparer, uint64_t a, uint64_t b, const uint64_t extents[2])
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    uint64_t common = MIN(extents[0], extents[1]), longest = MAX(extents[0], extents[1]);
    Change change = compare_bytes(comparer, a, b, common);
    if (only_zeros(before, a + common, extents[0] - common) &&
        only_zeros(after, b + common, extents[1] - common))
        return change;
    /* It has another size, or other unused data follows it. */
    if (change)
        return compare_bytes(comparer, a, b, MIN(common, 8)) ? change : CHANGE_UNSURE;
    return compare_bytes(comparer, a, b, longest) ? CHANGE_UNSURE : CHANGE_NONE;
}

/* Without symbols, the next anchor may be the middle of the table that ends there. If an
 * instruction only reads one entry at it, nothing else compares what lies beyond. */
static bool may_differ_beyond(Comparer *comparer, uint64_t a, uint64_t b)
{
    enum { MOST_PIECES = 256 };
    Side *sides = comparer->sides;
    for (guint piece = 0; piece < MOST_PIECES && !found_to_differ(comparer, a, b); piece++) {
        uint64_t extents[] = {side_extent(&sides[0], a, false), side_extent(&sides[1], b, false)};
        guint size = side_access_size(&sides[0], a);
        if (!size || size != side_access_size(&sides[1], b) ||
            compare_bytes(comparer, a, b, MIN(size, extents[0])))
            return false;
        if (size >= 16 && MAX(extents[0], extents[1]) <= size)
            return false; /* a pool of vector constants */
        if (compare_extents(comparer, a, b, extents) &&
            !only_stray_text_differs(comparer, (uint64_t[]){a, b}, extents))
            return true;
        if (extents[0] != extents[1])
            return false;
        a += extents[0];
        b += extents[1];
    }
    return true;
}

static Change compare_nameless(Comparer *comparer, uint64_t a, uint64_t b)
{
    Side *sides = comparer->sides;
    bool by_symbols = sides[0].binary->has_symbols == sides[1].binary->has_symbols;
    uint64_t extents[] = {side_extent(&sides[0], a, by_symbols),
                          side_extent(&sides[1], b, by_symbols)};
    Change change;
    if (compare_jump_tables(comparer, (uint64_t[]){a, b}, extents, &change))
        return change;

    size_t length = 0;
    bool is_string = is_c_string(comparer, a, &length);
    bool same_string = is_string && !compare_bytes(comparer, a, b, length + 1);
    change = compare_extents(comparer, a, b, extents);
    if (is_string && !same_string)
        return CHANGE_DATA;
    if (change && same_string && length + 1 >= MAX(extents[0], extents[1]))
        return CHANGE_NONE;
    if (change && only_stray_text_differs(comparer, (uint64_t[]){a, b}, extents))
        return CHANGE_NONE;

    if (!change && length < 4 && !(by_symbols && sides[0].binary->has_symbols) &&
        extents[0] == extents[1] && may_differ_beyond(comparer, a + extents[0], b + extents[1]))
        return CHANGE_UNSURE;
    return change;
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
