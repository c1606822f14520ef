#include "build/arrange.h"

#include <stdbool.h>

enum {
    PAGE = 4096,
    GAPS = 16, /* about how many a region gets; more would thin out the code */
    LARGEST_GAP = 512,
    PADDING_SECTIONS = 24,
    HEAP_BLOCKS = 24,
};

typedef struct {
    const Piece *own, *other; /* either may be NULL */
    const Piece *known;
    guint64 lot;
} Slot;

/* A piece's lot depends on its name alone, so adding a function leaves the others' order alone.
 * The mixing is SplitMix64's (Steele, Lea and Flood, OOPSLA 2014). */
static guint64 draw(guint32 seed, const char *name)
{
    guint64 bits = ((guint64)seed << 32 | g_str_hash(name)) + 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static int by_group_and_lot(const void *a, const void *b)
{
    const Slot *first = a, *second = b;
    if (first->known->group != second->known->group)
        return first->known->group < second->known->group ? -1 : 1;
    if (first->lot != second->lot)
        return first->lot < second->lot ? -1 : 1;
    return strcmp(first->known->pattern, second->known->pattern);
}

static GArray *slots_of(GHashTable *pieces, GHashTable *other, Region region, guint32 seed)
{
    GArray *slots = g_array_new(false, false, sizeof(Slot));
    GHashTable *tables[] = {pieces, other};
    for (int side = 0; side < (other ? 2 : 1); side++) {
        g_autoptr(GList) list = g_hash_table_get_values(tables[side]);
        for (GList *item = list; item; item = item->next) {
            const Piece *piece = item->data;
            Slot slot = {g_hash_table_lookup(pieces, piece->pattern),
                         other ? g_hash_table_lookup(other, piece->pattern) : NULL, piece,
                         draw(seed, piece->pattern)};
            if (piece->region == region && (side == 0 || !slot.own))
                g_array_append_val(slots, slot);
        }
    }
    g_array_sort(slots, by_group_and_lot);
    return slots;
}

static void write_gap(GString *script, guint64 size)
{
    if (size > 0)
        g_string_append_printf(script, "    . += %" G_GUINT64_FORMAT ";\n", size);
}

static void write_slot(GString *script, const Slot *slot, guint slots, bool paired)
{
    if (slot->lot % slots < GAPS)
        write_gap(script, (slot->lot >> 24) % LARGEST_GAP);
    /* The side that has this piece will align it, most likely so. */
    if (paired && !(slot->own && slot->other))
        g_string_append(script, "    . = ALIGN(16);\n");
    if (slot->own)
        g_string_append_printf(script, "    %s\n", slot->own->pattern);
    guint64 own = slot->own ? slot->own->size : 0, other = slot->other ? slot->other->size : 0;
    if (other > own)
        write_gap(script, (other - own) % PAGE);
}

/* Room for another program's code would only thin out this one's. */
static bool are_alike(GHashTable *pieces, GHashTable *other)
{
    g_autoptr(GArray) slots = slots_of(pieces, other, REGION_TEXT, 0);
    guint64 total = 0, holes = 0;
    for (guint i = 0; i < slots->len; i++) {
        const Slot *slot = &g_array_index(slots, Slot, i);
        guint64 own = slot->own ? slot->own->size : 0, theirs = slot->other ? slot->other->size : 0;
        total += MAX(own, theirs);
        holes += (MAX(own, theirs) - MIN(own, theirs)) % PAGE;
    }
    return holes <= MAX(total / 8, 2 * PAGE);
}

char *arrange_script(GHashTable *pieces, GHashTable *other, Linker linker, guint32 seed)
{
    if (other && !are_alike(pieces, other))
        other = NULL;
    GString *script = g_string_new("");
    for (Region region = 0; region < REGION_COUNT; region++) {
        const char *name = region_name(region);
        g_autoptr(GArray) slots = slots_of(pieces, other, region, seed);
        if (slots->len == 0)
            continue;
        /* Either form leaves the rest of the linker's own script in force. */
        g_string_append_printf(script, "%s {\n  %s%s : ALIGN(%d) {\n",
                               linker == LINKER_LLD ? "OVERWRITE_SECTIONS" : "SECTIONS",
                               linker == LINKER_LLD ? "" : ".layout", name, PAGE);
        write_gap(script, draw(seed, name) % PAGE);
        for (guint i = 0; i < slots->len; i++)
            write_slot(script, &g_array_index(slots, Slot, i), slots->len, other);
        g_string_append(script, "  }\n}\n");
        if (linker != LINKER_LLD)
            g_string_append_printf(script, "INSERT AFTER %s;\n", name);
    }
    return g_string_free(script, false);
}

void arrange_add_shuffle(GStrvBuilder *options, Linker linker, guint32 seed)
{
    g_strv_builder_add_many(options, "-z", "keep-text-section-prefix", NULL);
    if (linker == LINKER_MOLD) {
        g_autofree char *option = g_strdup_printf("--shuffle-sections=%u", seed);
        g_strv_builder_add(options, option);
        return;
    }
    g_strv_builder_add(options, "--no-call-graph-profile-sort");
    for (Region region = 0; region < REGION_COUNT; region++) {
        g_autofree char *option =
            g_strdup_printf("--shuffle-sections=%s*=%u", region_name(region), seed);
        g_strv_builder_add(options, option);
    }
}

/* Mostly small ones, and a few that reach across a page. "R" keeps them from --gc-sections. */
static void write_padding(GString *source, guint32 seed)
{
    static const char *const kinds[][2] = {
        {".text", "\\\"axR\\\",%progbits"},         {".text.hot", "\\\"axR\\\",%progbits"},
        {".text.startup", "\\\"axR\\\",%progbits"}, {".rodata", "\\\"aR\\\",%progbits"},
        {".data", "\\\"awR\\\",%progbits"},         {".bss", "\\\"awR\\\",%nobits"}};
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        for (int i = 0; i < PADDING_SECTIONS; i++) {
            g_autofree char *name = g_strdup_printf("%s.layout_gap%d", kinds[kind][0], i);
            guint size = 1 + draw(seed, name) % (i % 4 ? LARGEST_GAP : PAGE);
            g_string_append_printf(source,
                                   "__asm__(\".pushsection %s,%s\\n.zero %u\\n.popsection\");\n",
                                   name, kinds[kind][1], size);
        }
    }
}

/* Blocks of many sizes move the start of a heap, and of each size class in allocators that have
 * those. The reference is weak, so it finds the program's own allocator or none. */
char *arrange_source(guint32 seed, bool padding)
{
    GString *source = g_string_new("void *malloc(__SIZE_TYPE__) __attribute__((weak));\n"
                                   "static const unsigned short layout_sizes[] = {");
    for (int i = 0; i < HEAP_BLOCKS; i++) {
        g_autofree char *name = g_strdup_printf("heap%d", i);
        g_string_append_printf(source, "%u, ", 1 + (guint)(draw(seed, name) % (32U << i % 8)));
    }
    g_string_append_printf(source,
                           "};\n"
                           "static void *volatile layout_blocks[%d];\n"
                           "__attribute__((constructor)) static void layout_shift_heap(void)\n"
                           "{\n"
                           "    for (int i = 0; malloc && i < %d; i++)\n"
                           "        layout_blocks[i] = malloc(layout_sizes[i]);\n"
                           "}\n",
                           HEAP_BLOCKS, HEAP_BLOCKS);
    if (padding)
        write_padding(source, seed);
    return g_string_free(source, false);
}
