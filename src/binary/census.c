/* The last check before two files are called the same: a sum over all their data, which link order
 * does not change. It finds what no reference was seen to lead to. */
#include "binary/data.h"
#include "binary/hash.h"

static bool holds_data(const Section *section)
{
    return section && section->data &&
           (section->kind == SECTION_CONSTANT || section->kind == SECTION_VARIABLE);
}

/* An object file's `.rodata.NAME` goes with the rest of `.rodata`. */
static char *group_of(const Binary *binary, const Section *section)
{
    const char *name = section->name;
    return g_strndup(name, binary->is_object && *name ? 1 + strcspn(name + 1, ".") : strlen(name));
}

static void note_if_moved(const Side sides[2], uint64_t a, uint64_t b, GHashTable *reordered)
{
    const Section *left = image_section_at(sides[0].binary, a);
    const Section *right = holds_data(left) ? image_section_at(sides[1].binary, b) : NULL;
    if (right && (a - left->address != b - right->address || left->size != right->size))
        g_hash_table_add(reordered, group_of(sides[0].binary, left));
}

/* The groups in which something that is used lies elsewhere. In the others, places count too. */
static GHashTable *reordered_groups(const DataSearch *search)
{
    const Side *sides = search->comparer->sides;
    GHashTable *reordered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sides[0].binary->functions->len; i++) {
        const Shape *a = &sides[0].shapes[i], *b = side_shape(&sides[1], sides[0].partners[i]);
        for (guint k = 0; k < a->reference_count; k++)
            note_if_moved(sides, side_reference(&sides[0], a, k)->target,
                          side_reference(&sides[1], b, k)->target, reordered);
    }
    for (guint i = 0; i < search->claims->len; i++) {
        const Claim *claim = search->claims->pdata[i];
        note_if_moved(sides, claim->addresses[0], claim->addresses[1], reordered);
    }
    GHashTableIter constants;
    g_hash_table_iter_init(&constants, search->comparer->known);
    for (AddressPair *pair; g_hash_table_iter_next(&constants, (void **)&pair, NULL);)
        note_if_moved(sides, pair->a, pair->b, reordered);
    return reordered;
}

static uint64_t pointer_trait(const Side *side, const Pointer *pointer)
{
    int64_t offset;
    const Function *function = binary_function_at(side->binary, pointer->target);
    if (function && function->address == pointer->target)
        return side_shape(side, function)->hash;
    return hash_text(image_import_at(side->binary, pointer->target, &offset));
}

/* A number that only looks like an address on one side must count as a number on both. */
static bool is_surely_pointer(const Side *side, const Pointer *guess)
{
    size_t length;
    const Binary *binary = side->binary;
    const Function *function = binary_function_at(binary, guess->target);
    const uint8_t *previous = image_bytes(binary, guess->target - 1, 1);
    if (function)
        return function->address == guess->target;
    return previous && !*previous && image_text(binary, guess->target, &length) && length >= 2;
}

static void blank(uint8_t *bytes, const Section *section, Span span)
{
    uint64_t offset = span.address - section->address;
    memset(bytes + offset, 0, MIN(span.size, section->size - offset));
}

/* Zeros do not count, since they also fill the gaps. */
static uint64_t section_sum(const Side *side, const Section *section, bool by_place)
{
    const GArray *pointers = side->binary->pointers, *tables = side->followed;
    g_autofree uint8_t *bytes = g_memdup2(section->data, section->size);
    uint64_t sum = 0, last = section->address + section->size - 1;
    for (guint i = count_up_to(pointers, last); i-- > 0;) {
        const Pointer *pointer = &g_array_index(pointers, Pointer, i);
        if (pointer->address < section->address)
            break;
        if (pointer->kind == POINTER_GUESSED && !is_surely_pointer(side, pointer))
            continue;
        blank(bytes, section, (Span){pointer->address, pointer->size});
        if (pointer->kind != POINTER_GUESSED)
            sum += hash_mix(pointer_trait(side, pointer),
                            by_place * (pointer->address - section->address));
    }
    for (guint i = count_up_to(tables, last);
         i-- > 0 && g_array_index(tables, Span, i).address >= section->address;)
        blank(bytes, section, g_array_index(tables, Span, i));
    for (uint64_t at = 0; at < section->size; at++)
        sum += bytes[at] ? hash_mix(1, by_place * at << 8 | bytes[at]) : 0;
    return sum;
}

static gboolean report_group(void *group, void *balance, void *search)
{
    if (balance)
        search_report(search, DIFFERENCE_SECTION, group)->unsure = true;
    return false;
}

static int by_name(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return strcmp(left, right);
}

void search_sections(DataSearch *search)
{
    g_autoptr(GHashTable) reordered = reordered_groups(search);
    g_autoptr(GTree) balances = g_tree_new_full(by_name, NULL, g_free, NULL);
    for (guint which = 0; which < 2; which++) {
        const Side *side = &search->comparer->sides[which];
        g_array_sort(side->followed, by_address);
        for (guint i = 0; i < side->binary->sections->len; i++) {
            const Section *section = &g_array_index(side->binary->sections, Section, i);
            if (!holds_data(section))
                continue;
            char *group = group_of(side->binary, section);
            uint64_t sum = section_sum(side, section, !g_hash_table_contains(reordered, group));
            uint64_t balance = GPOINTER_TO_SIZE(g_tree_lookup(balances, group));
            g_tree_insert(balances, group, GSIZE_TO_POINTER(balance + (which ? sum : -sum)));
        }
    }
    g_tree_foreach(balances, report_group, search);
}
