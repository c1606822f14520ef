/* The places in data that something refers to. They are all that marks where nameless data ends. */
#include "binary/side.h"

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

/* Clang turns a table of strings into one of offsets, which no relocation gives away. */
static void add_string_table(Side *side, uint64_t table)
{
    const Binary *binary = side->binary;
    guint kept = side->anchors->len, count = 0, starts = 0;
    size_t length;
    for (uint64_t target;
         (target = image_table_entry(binary, table, count)) &&
         image_text(binary, target, &length) && length > 0 && count <= 2 * starts + 1;
         count++) {
        const uint8_t *previous = image_bytes(binary, target - 1, 1);
        starts += !previous || !*previous;
        add_anchor(side, (Anchor){target});
    }
    if (starts < 2)
        g_array_set_size(side->anchors, kept);
}

/* C++ code refers to a vtable's first function; an offset and a type come before that. */
static void add_vtable_start(Side *side, uint64_t address)
{
    const Binary *binary = side->binary;
    const Pointer *type = image_pointer_in(binary, address - 16, 16);
    if (type && type->address == address - 8 && image_pointer_in(binary, type->target, 1) &&
        image_pointer_in(binary, type->target + 8, 1))
        add_anchor(side, (Anchor){address - 16});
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
        if (reference->kind == REFERENCE_ADDRESS && reference->target % 4 == 0)
            add_string_table(side, reference->target);
    }
    for (guint i = 0; i < side->binary->pointers->len; i++) {
        const Pointer *pointer = &g_array_index(side->binary->pointers, Pointer, i);
        const Section *holder = image_section_at(side->binary, pointer->address);
        if (holder && holder->kind != SECTION_CODE)
            add_anchor(side, (Anchor){pointer->target});
    }
    for (guint i = 0, count = side->anchors->len; !side->binary->has_symbols && i < count; i++)
        add_vtable_start(side, g_array_index(side->anchors, Anchor, i).address);
    g_array_sort(side->anchors, by_address);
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
