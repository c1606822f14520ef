/* Addresses that lie outside the array that they are meant for. */
#include "binary/compare.h"

/* A symbol near OLD's address that lies just as near to NEW's. */
static const Symbol *common_neighbour(const Comparer *comparer, uint64_t a, uint64_t b)
{
    enum { REACH = 4352, LOOKED_AT = 16 }; /* as far as GCC puts a section anchor from its data */
    const GArray *symbols = comparer->sides[0].binary->symbols;
    guint middle = count_up_to(symbols, a);
    const Symbol *best = NULL;
    uint64_t nearest = REACH + 1;
    for (guint i = middle - MIN(middle, LOOKED_AT); i < MIN(symbols->len, middle + LOOKED_AT);
         i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        uint64_t end = symbol->address + symbol->size;
        uint64_t distance = a < symbol->address ? symbol->address - a : a - MIN(a, end);
        if (symbol->size && !symbol->is_function && distance < nearest &&
            share_a_name(comparer, symbol->address, b + (symbol->address - a), false)) {
            best = symbol;
            nearest = distance;
        }
    }
    return best;
}

static bool refers_into(const Comparer *comparer, const Symbol *symbol)
{
    const Side *side = &comparer->sides[0];
    if (!comparer->assumed->functions[0]->code)
        return false;
    const Shape *shape = side_shape(side, comparer->assumed->functions[0]);
    for (guint i = 0; i < shape->reference_count; i++)
        if (side_reference(side, shape, i)->target - symbol->address < symbol->size)
            return true;
    return false;
}

/* Compilers point just outside an array, for the end of a loop or for `table[i - 1]`. Such an
 * address lands on whatever the linker put there, which is something else on each side. */
static const Symbol *array_meant(Comparer *comparer, uint64_t a, uint64_t b)
{
    const Symbol *left = image_symbol_around(comparer->sides[0].binary, a);
    const Symbol *right = image_symbol_around(comparer->sides[1].binary, b);
    if ((left && right && left->key == right->key) ||
        (left && !side_key_count(&comparer->sides[1], left->key)) ||
        (right && !side_key_count(&comparer->sides[0], right->key)))
        return NULL;
    const Symbol *array = common_neighbour(comparer, a, b);
    if (!array)
        return NULL;
    bool is_end = a == array->address + array->size && refers_into(comparer, array);
    if (!left && !right) {
        const Section *section = image_section_at(comparer->sides[0].binary, a);
        return !section || section->kind == SECTION_VARIABLE || (is_end && a != b) ? array : NULL;
    }
    bool are_starts = left && right && left->address == a && right->address == b;
    return is_end || !are_starts ? array : NULL;
}

/* The converse: an address that lands on the same thing on both sides, but means what follows. */
static Change compare_following_table(Comparer *comparer, uint64_t a, uint64_t b)
{
    enum { LARGEST_BIAS = 1024 }; /* a character's code times the size of an entry */
    const Binary *binary = comparer->sides[0].binary;
    const Section *section = image_section_at(binary, a);
    guint next = count_up_to(binary->symbols, a), count;
    size_t length;
    if (!section || section->kind != SECTION_CONSTANT || image_symbols_at(binary, a, &count) ||
        jump_table_starts_at(comparer, a))
        return CHANGE_NONE;
    const uint8_t *previous = image_bytes(binary, a - 1, 1);
    if (image_text(binary, a, &length) && length > 1 && (length > 3 || !previous || !*previous))
        return CHANGE_NONE;
    for (; next < binary->symbols->len; next++) {
        const Symbol *table = &g_array_index(binary->symbols, Symbol, next);
        uint64_t distance = table->address - a;
        if (distance > LARGEST_BIAS)
            break;
        if (table->size && share_a_name(comparer, table->address, b + distance, false) &&
            compare_targets(comparer, table->address, b + distance, 0))
            return CHANGE_UNSURE;
    }
    return CHANGE_NONE;
}

/* On AArch64, GCC reaches a file's constants from one anchor, by offsets that it may fold into an
 * index. Those that no instruction names can only be reached that way. */
static Change compare_anchored_neighbours(Comparer *comparer, uint64_t a, uint64_t b)
{
    enum { REACH = 8192 };
    Side *side = &comparer->sides[0];
    const GArray *symbols = side->binary->symbols;
    const Section *section = image_section_at(side->binary, a);
    if (side->binary->arch != ARCH_AARCH64 || !section || section->kind != SECTION_CONSTANT)
        return CHANGE_NONE;
    const Section *other = image_section_at(comparer->sides[1].binary, b);
    if (!other ||
        (!image_symbol_around(side->binary, a) && image_text(side->binary, a, &(size_t){0})))
        return CHANGE_NONE;
    for (guint i = count_up_to(symbols, a); i < symbols->len; i++) {
        const Symbol *next = &g_array_index(symbols, Symbol, i);
        uint64_t distance = next->address - a;
        if (distance > REACH || next->address - section->address >= section->size ||
            side_is_anchor(side, next->address, true) ||
            !share_a_name(comparer, next->address, b + distance, false))
            break;
        if (next->size && (next->is_local || !side_is_anchor(side, next->address, false)) &&
            compare_targets(comparer, next->address, b + distance, 0))
            return CHANGE_UNSURE;
    }
    return CHANGE_NONE;
}

Change compare_taken_addresses(Comparer *comparer, uint64_t a, uint64_t b)
{
    guint votes = comparer->votes->len;
    Change change = compare_targets(comparer, a, b, 0);
    if (!change && votes == comparer->votes->len)
        return worse(compare_following_table(comparer, a, b),
                     compare_anchored_neighbours(comparer, a, b));
    const Symbol *array = comparer->assumed ? array_meant(comparer, a, b) : NULL;
    if (!array)
        return change;
    g_array_set_size(comparer->votes, votes);
    return compare_targets(comparer, array->address, b + (array->address - a), 0);
}

bool ends_array(Comparer *comparer, const Reference *a, const Reference *b)
{
    enum { LOOKED_AT = 64 };
    Side *sides = comparer->sides;
    const Function *const *own = comparer->assumed->functions;
    const Shape *left = side_shape(&sides[0], own[0]), *right = side_shape(&sides[1], own[1]);
    if (own[0]->binary->arch != ARCH_X86_64 || left->reference_count != right->reference_count)
        return false;
    const Section *section = image_section_at(sides[0].binary, a->target - 1);
    guint index = side_reference_index(&sides[0], left, a->instruction);
    for (guint i = index - MIN(index, LOOKED_AT);
         section && i < MIN(left->reference_count, index + LOOKED_AT); i++) {
        uint64_t start = side_reference(&sides[0], left, i)->target;
        if (start >= section->address && start < a->target && section->kind > SECTION_STUBS &&
            a->target - start == b->target - side_reference(&sides[1], right, i)->target)
            return x86_only_compared(side_code(&sides[0], own[0]), a->instruction);
    }
    return false;
}

static bool is_text(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (!g_ascii_isprint(bytes[i]) && !g_ascii_isspace(bytes[i]) && (bytes[i] || i < size - 8))
            return false;
    return true;
}

Change compare_table_before(Comparer *comparer, const Reference *a, const Reference *b,
                            Change change)
{
    enum { SMALLEST = 16 };
    Side *side = &comparer->sides[0];
    const Section *section = image_section_at(side->binary, a->target - 1);
    const uint8_t *last = image_bytes(side->binary, a->target - SMALLEST, SMALLEST);
    if (side->binary->arch != ARCH_X86_64 || !section || section->kind != SECTION_CONSTANT || !last)
        return change;
    const Symbol *named = image_symbol_around(side->binary, a->target - 1);
    if (named ? named->address + named->size != a->target : is_text(last, SMALLEST))
        return change;
    uint64_t size = x86_step_back(side_code(side, comparer->assumed->functions[0]), a->instruction);
    if (size < SMALLEST || size > a->target - section->address)
        return change;
    if (named && size == named->size)
        return compare_targets(comparer, a->target - size, b->target - size, 0);
    /* Nothing shows whether the function also uses what follows, so no difference is sure. */
    if (compare_constants(comparer, a->target - size, b->target - size, size))
        return worse(change, CHANGE_UNSURE);
    return change == CHANGE_DATA ? CHANGE_UNSURE : change;
}

static bool starts_string(const Binary *binary, uint64_t address)
{
    size_t length;
    const uint8_t *previous = image_bytes(binary, address - 1, 1);
    return image_text(binary, address, &length) && length > 0 && (!previous || !*previous) &&
           !image_symbol_around(binary, address);
}

bool compare_string_after(Comparer *comparer, const Reference *a, const Reference *b,
                          Change *change)
{
    enum { SHORTEST = 4 };
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    size_t length, other_length;
    const char *text = image_text(before, a->target + 1, &length);
    if (before->arch != ARCH_X86_64 || !text || length < SHORTEST ||
        image_symbol_around(before, a->target + 1) ||
        (starts_string(before, a->target) && starts_string(after, b->target)))
        return false;
    const Code *code = side_code(&comparer->sides[0], comparer->assumed->functions[0]);
    if (x86_first_index(code, a->instruction) != 1)
        return false;
    const char *other = image_text(after, b->target + 1, &other_length);
    bool same = other && length == other_length && memcmp(text, other, length) == 0;
    *change = same ? CHANGE_NONE : CHANGE_DATA;
    return true;
}

bool compare_string_before(Comparer *comparer, const Reference *a, const Reference *b,
                           Change *change)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    size_t length;
    if (before->arch != ARCH_X86_64 || !image_text(before, a->target - 3, &length) || length != 2 ||
        (starts_string(before, a->target) && starts_string(after, b->target) && !*change))
        return false;
    const Code *code = side_code(&comparer->sides[0], comparer->assumed->functions[0]);
    uint64_t size = x86_step_back(code, a->instruction);
    if (!size || !image_text(before, a->target - size, &length) || length + 1 != size)
        return false;
    *change = compare_bytes(comparer, a->target - size, b->target - size, size);
    return true;
}

Change compare_table_after(Comparer *comparer, const Reference *a, const Reference *b,
                           Change change)
{
    enum { LARGEST_ENTRY = 8 };
    const Binary *before = comparer->sides[0].binary;
    if (change != CHANGE_DATA || before->arch != ARCH_X86_64 ||
        image_symbol_around(before, a->target))
        return change;
    uint64_t skipped = x86_first_index(
        side_code(&comparer->sides[0], comparer->assumed->functions[0]), a->instruction);
    if (!skipped || skipped > LARGEST_ENTRY)
        return change;
    /* Nothing shows whether the function also reads the entry before. */
    return worse(CHANGE_UNSURE,
                 compare_targets(comparer, a->target + skipped, b->target + skipped, 0));
}
