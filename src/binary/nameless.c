/* Data without a symbol. It ends, for all that is known, where the next thing that is used begins,
 * but the linker may have put something unused in between. */
#include "binary/compare.h"
#include "binary/names.h"
#include "binary/rtti.h"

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

/* Without the zeros at its end, which may be padding. */
static uint64_t used_extent(const Binary *binary, uint64_t address, uint64_t extent)
{
    while (extent > 0 && image_only_zeros(binary, address + extent - 1, 1))
        extent--;
    return extent;
}

static Change compare_extents(Comparer *comparer, uint64_t a, uint64_t b, const uint64_t extents[2])
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    uint64_t common = MIN(extents[0], extents[1]), longest = MAX(extents[0], extents[1]);
    Change change = compare_bytes(comparer, a, b, common);
    if (!change && image_only_zeros(before, a + common, extents[0] - common) &&
        image_only_zeros(after, b + common, extents[1] - common))
        return CHANGE_NONE;
    if (!change)
        return compare_bytes(comparer, a, b, longest) ? CHANGE_UNSURE : CHANGE_NONE;
    /* If both start alike, it has another size, or other unused data follows it. */
    bool same_size = used_extent(before, a, extents[0]) == used_extent(after, b, extents[1]);
    return same_size || compare_bytes(comparer, a, b, 1) ? change : CHANGE_UNSURE;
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

static bool compare_rtti(Comparer *comparer, uint64_t a, uint64_t b, Change *change)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    const char *left = rtti_type_name(before, a), *right = left ? rtti_type_name(after, b) : NULL;
    if (!right)
        return false;
    uint64_t size = rtti_extent(before, a);
    *change = !g_str_equal(left, right)       ? CHANGE_TARGET
              : size != rtti_extent(after, b) ? CHANGE_DATA
                                              : compare_bytes(comparer, a, b, size);
    return true;
}

Change compare_nameless(Comparer *comparer, uint64_t a, uint64_t b)
{
    Side *sides = comparer->sides;
    bool by_symbols = sides[0].binary->has_symbols == sides[1].binary->has_symbols;
    uint64_t extents[] = {side_extent(&sides[0], a, by_symbols),
                          side_extent(&sides[1], b, by_symbols)};
    Change change;
    if (compare_rtti(comparer, a, b, &change) ||
        compare_jump_tables(comparer, (uint64_t[]){a, b}, extents, &change))
        return change;

    size_t length = 0;
    bool is_string = is_c_string(comparer, a, &length);
    bool same_string = is_string && !compare_bytes(comparer, a, b, length + 1);
    change = compare_extents(comparer, a, b, extents);
    if (is_string && !same_string)
        return CHANGE_DATA;
    if (change && same_string && length + 1 >= MIN(extents[0], extents[1]))
        return CHANGE_NONE;
    if (change && only_stray_text_differs(comparer, (uint64_t[]){a, b}, extents))
        return CHANGE_NONE;

    const Section *section = image_section_at(sides[0].binary, a);
    if (!change && length < 4 && section && section->kind != SECTION_VARIABLE &&
        !(by_symbols && sides[0].binary->has_symbols) && extents[0] == extents[1] &&
        may_differ_beyond(comparer, a + extents[0], b + extents[1]))
        return CHANGE_UNSURE;
    return change;
}
