/* The places in data that something refers to. They are all that marks where nameless data ends. */
#include "binary/side.h"

#include "binary/rtti.h"

typedef struct {
    uint64_t address;
    bool from_code;
    guint size; /* of a direct access, or 0 */
} Anchor;

static void add_anchor(Side *side, Anchor anchor)
{
    const Section *section = image_section_at(side->binary, anchor.address);
    if (section && section->data && section->kind > SECTION_STUBS)
        g_array_append_val(side->anchors, anchor);
}

/* Rust's strings have no NUL, so one can only be told by its first character. */
static bool is_string_entry(const Binary *binary, uint64_t target, bool *starts)
{
    size_t length = 0;
    const Section *section = image_section_at(binary, target);
    const uint8_t *first = image_bytes(binary, target, 1),
                  *previous = image_bytes(binary, target - 1, 1);
    if (binary->has_counted_strings && first && section->kind == SECTION_CONSTANT &&
        g_ascii_isprint(*first))
        return *starts = true;
    const char *text = image_text(binary, target, &length);
    *starts = text && length && (!previous || !*previous);
    return text != NULL;
}

uint64_t string_table_length(const Binary *binary, uint64_t table, uint64_t extent, bool strict)
{
    uint64_t count = 0, starts = 0, outside = 0, end = extent;
    for (bool at_start; count < end / 4; count++) {
        uint64_t target = image_table_entry(binary, table, count);
        if (target - table < 4 * (count + 1) || !is_string_entry(binary, target, &at_start))
            break;
        starts += at_start;
        outside += target - table >= extent;
        end = MIN(end, target - table);
    }
    if (2 * outside <= count)
        return 0; /* small numbers */
    /* Linkers let a string share the end of another. */
    return count >= 2 && (!strict || (starts >= 2 && 2 * starts >= count)) ? count : 0;
}

/* LLVM turns a table of strings into one of offsets, which no relocation gives away. */
static void add_string_tables(Side *side)
{
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Anchor));
    for (guint i = 0; i < side->anchors->len; i++) {
        const Anchor *anchor = &g_array_index(side->anchors, Anchor, i);
        uint64_t table = anchor->address;
        if (!anchor->from_code || anchor->size || table % 4 ||
            (i > 0 && anchor[-1].address == table))
            continue;
        uint64_t count =
            string_table_length(side->binary, table, side_extent(side, table, true), true);
        for (uint64_t k = 0; k < count; k++)
            g_array_append_val(found, ((Anchor){image_table_entry(side->binary, table, k)}));
    }
    if (found->len)
        g_array_sort(g_array_append_vals(side->anchors, found->data, found->len), by_address);
}

static const GArray *anchors_of(Side *side)
{
    if (side->anchors)
        return side->anchors;
    side->anchors = g_array_new(false, false, sizeof(Anchor));
    for (guint i = 0; i < side->references->len; i++) {
        const Reference *reference = &g_array_index(side->references, Reference, i);
        if (reference->kind >= REFERENCE_ACCESS && reference->kind <= REFERENCE_MAYBE_ADDRESS)
            add_anchor(side, (Anchor){reference->target, true, reference->size});
    }
    for (guint i = 0; i < side->binary->pointers->len; i++) {
        const Pointer *pointer = &g_array_index(side->binary->pointers, Pointer, i);
        const Section *holder = image_section_at(side->binary, pointer->address);
        if (holder && holder->kind != SECTION_CODE)
            add_anchor(side, (Anchor){pointer->target});
    }
    GHashTableIter slots;
    g_hash_table_iter_init(&slots, side->slots);
    for (void *slot; g_hash_table_iter_next(&slots, &slot, NULL);)
        add_anchor(side, (Anchor){GPOINTER_TO_SIZE(slot)});
    for (guint i = 0, count = side->anchors->len; !side->binary->has_symbols && i < count; i++)
        add_anchor(side, (Anchor){rtti_vtable_start(
                             side->binary, g_array_index(side->anchors, Anchor, i).address)});
    g_array_sort(side->anchors, by_address);
    add_string_tables(side);
    return side->anchors;
}

bool side_is_anchor(Side *side, uint64_t address, bool from_code)
{
    const GArray *anchors = anchors_of(side);
    guint first = address ? count_up_to(anchors, address - 1) : 0;
    if (first == anchors->len)
        return false;
    const Anchor *anchor = &g_array_index(anchors, Anchor, first); /* those from code sort first */
    return anchor->address == address && (anchor->from_code || !from_code);
}

guint side_access_size(Side *side, uint64_t address)
{
    const GArray *anchors = anchors_of(side);
    guint count = count_up_to(anchors, address);
    const Anchor *anchor = count ? &g_array_index(anchors, Anchor, count - 1) : NULL;
    return anchor && anchor->address == address ? anchor->size : 0;
}

uint64_t side_extent(Side *side, uint64_t address, bool by_symbols)
{
    const Section *section = image_section_at(side->binary, address);
    const GArray *anchors = anchors_of(side), *symbols = side->binary->symbols;
    if (!section)
        return 0;
    uint64_t end = section->address + section->size;
    guint next = count_up_to(anchors, address);
    if (next < anchors->len)
        end = MIN(end, g_array_index(anchors, Anchor, next).address);
    if (by_symbols && (next = count_up_to(symbols, address)) < symbols->len)
        end = MIN(end, g_array_index(symbols, Symbol, next).address);
    return end - address;
}
