/* What instructions refer to. */
#include "binary/compare.h"

static Change compare_imports(const Comparer *comparer, uint64_t a, uint64_t b)
{
    int64_t offsets[2] = {0};
    const char *left = image_import_at(comparer->sides[0].binary, a, &offsets[0]);
    const char *right = image_import_at(comparer->sides[1].binary, b, &offsets[1]);
    bool same = left && right && offsets[0] == offsets[1] && g_str_equal(left, right);
    return same ? CHANGE_NONE : CHANGE_TARGET;
}

static Change compare_outside_sections(Comparer *comparer, uint64_t a, uint64_t b)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    if (before->is_raw || after->is_raw) {
        if (binary_function_at(before, a) && binary_function_at(after, b))
            return compare_places(comparer, a, b);
        return a == b ? CHANGE_NONE : CHANGE_UNSURE;
    }
    /* Before the first section lie the file's own header and, at 0, missing weak functions. */
    return a == b && count_up_to(before->sections, a) == 0 ? CHANGE_NONE : CHANGE_UNSURE;
}

/* A label after a section may be aligned to a word. */
static const Section *section_ending_at(const Binary *binary, uint64_t address)
{
    guint count = count_up_to(binary->sections, address - 1);
    const Section *section = count ? &g_array_index(binary->sections, Section, count - 1) : NULL;
    uint64_t gap = section ? address - section->address - section->size : 0;
    return gap == 0 || (gap < 8 && address % 8 == 0) ? section : NULL;
}

/* Linkers' labels, such as the end of a section, lie wherever the next thing happens to. */
static bool is_boundary(const Comparer *comparer, uint64_t a, uint64_t b)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    const Section *left = image_section_at(before, a), *right = image_section_at(after, b);
    if (a && a == before->clone_table && b == after->clone_table &&
        !(before->has_symbols && after->has_symbols))
        return true;
    if (left && right && left->address != a && right->address != b)
        return false;
    bool holds_constants =
        left && right && left->kind <= SECTION_CONSTANT && right->kind <= SECTION_CONSTANT;
    const Section *x = section_ending_at(before, a), *y = section_ending_at(after, b);
    bool ends_alike = x && y && g_str_equal(x->name, y->name);
    if (holds_constants)
        return ends_alike && x->kind == SECTION_VARIABLE && share_a_name(comparer, a, b, true);
    if (left && right && before->has_symbols && after->has_symbols)
        return share_a_name(comparer, a, b, true);
    return ends_alike || share_a_name(comparer, a, b, true);
}

Change compare_targets(Comparer *comparer, uint64_t a, uint64_t b, guint size)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    a = code_follow_stub(before, a);
    b = code_follow_stub(after, b);
    if (address_is_tls(a) && address_is_tls(b))
        return compare_variables(comparer, a, b);
    if (!before->is_raw && (a >= TLS_BASE || b >= TLS_BASE))
        return compare_imports(comparer, a, b);

    const Section *left = image_section_at(before, a), *right = image_section_at(after, b);
    if (!size && is_boundary(comparer, a, b))
        return CHANGE_NONE;
    if (!left || !right)
        return compare_outside_sections(comparer, a, b);
    if (left->kind != right->kind)
        return CHANGE_TARGET;
    if (left->kind == SECTION_LINKER)
        return g_str_equal(left->name, right->name) ? CHANGE_NONE : CHANGE_TARGET;
    if (left->kind == SECTION_VARIABLE)
        return compare_variables(comparer, a, b);
    if (left->kind <= SECTION_STUBS && (!size || binary_function_at(before, a))) {
        Change place = compare_places(comparer, a, b);
        return size ? worse(place, compare_constants(comparer, a, b, size)) : place;
    }
    return compare_constants(comparer, a, b, left->kind == SECTION_GOT && !size ? 8 : size);
}

static bool could_be_address(const Binary *binary, uint64_t number)
{
    const Section *section = image_section_at(binary, number);
    if (!section || section->kind != SECTION_CODE)
        return section || image_section_at(binary, number - 1);
    const Function *function = binary_function_at(binary, number);
    return function && function->address == number;
}

/* An address that is the same on both sides starts something, or lies among the same bytes. */
static bool fits_its_place(const Comparer *comparer, uint64_t number)
{
    enum { CONTEXT = 8 };
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    guint count;
    size_t length;
    if (image_symbols_at(before, number, &count) || image_symbols_at(after, number, &count))
        return true;
    if ((number & 0xffff) == 0 || (number & 0xffff) == 0xffff)
        return false;
    const uint8_t *x = image_bytes(before, number - CONTEXT, CONTEXT);
    const uint8_t *y = image_bytes(after, number - CONTEXT, CONTEXT);
    if (!x || !y || number % CONTEXT == 0 || memcmp(x, y, CONTEXT) == 0)
        return true;
    return !x[CONTEXT - 1] && !y[CONTEXT - 1] && image_text(before, number, &length) &&
           image_text(after, number, &length);
}

Change compare_numbers(Comparer *comparer, uint64_t a, uint64_t b)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    if (before->is_raw) {
        bool like_pointers = a >> 32 && b >> 32 && !((a | b) >> 47);
        return a == b          ? CHANGE_NONE
               : like_pointers ? compare_targets(comparer, a, b, 0)
                               : CHANGE_INSTRUCTIONS;
    }
    bool plausible = could_be_address(before, a) && could_be_address(after, b);
    if (a == b && (!plausible || !fits_its_place(comparer, a)))
        return CHANGE_NONE;
    Change change = compare_taken_addresses(comparer, a, b);
    return change && a != b && !plausible ? CHANGE_INSTRUCTIONS : change;
}

/* Offsets count from the thread pointer, or in a library from the start of its variables. */
static Change compare_tls_offsets(Comparer *comparer, int64_t a, int64_t b)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    if (a == b)
        return CHANGE_NONE;
    if ((a < 0) != (b < 0) || ABS(a) > before->tls_shift || ABS(b) > after->tls_shift)
        return CHANGE_INSTRUCTIONS;
    uint64_t left = TLS_BASE + a + (a < 0 ? before->tls_shift : 0);
    uint64_t right = TLS_BASE + b + (b < 0 ? after->tls_shift : 0);
    return compare_variables(comparer, left, right) ? CHANGE_INSTRUCTIONS : CHANGE_NONE;
}

/* GCC reaches several constants from one section anchor, by offsets that are part of the shape. */
static Change compare_derived(Comparer *comparer, const Reference *a, const Reference *b)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    const Section *left = image_section_at(before, a->target);
    const Section *right = image_section_at(after, b->target);
    if (!left || !right || left->kind != SECTION_CONSTANT || right->kind != SECTION_CONSTANT)
        return CHANGE_NONE;
    const Symbol *x = image_symbol_around(before, a->target);
    const Symbol *y = image_symbol_around(after, b->target);
    bool past_the_end = !a->size && (x || y) && !(x && y && x->key == y->key);
    Change change =
        past_the_end ? CHANGE_NONE : compare_constants(comparer, a->target, b->target, a->size);
    /* A pointer that starts at the end of an array may have stepped back before it is used. */
    const Symbol *array = image_symbol_around(before, a->target - 1);
    bool ends_one = array && array != x && !(x && y && x->key == y->key);
    return ends_one ? MIN(change, CHANGE_UNSURE) : change;
}

static Change compare_by_kind(Comparer *comparer, const Reference *a, const Reference *b)
{
    Change change;
    switch ((ReferenceKind)a->kind) {
    case REFERENCE_BRANCH:
    case REFERENCE_ACCESS:
        return compare_targets(comparer, a->target, b->target, MAX(a->size, b->size));
    case REFERENCE_ADDRESS:
        if (compare_aarch64_jump_tables(comparer, a, b, &change) ||
            compare_string_after(comparer, a, b, &change))
            return change;
        change = compare_table_after(comparer, a, b,
                                     compare_taken_addresses(comparer, a->target, b->target));
        return compare_string_before(comparer, a, b, &change)
                   ? change
                   : compare_table_before(comparer, a, b, change);
    case REFERENCE_MAYBE_ADDRESS:
        return compare_numbers(comparer, a->target, b->target);
    case REFERENCE_MAYBE_TLS:
        return compare_tls_offsets(comparer, (int64_t)a->target, (int64_t)b->target);
    case REFERENCE_PAGE:
        return a->size && b->size ? CHANGE_NONE : CHANGE_UNSURE;
    case REFERENCE_DERIVED:
        return compare_derived(comparer, a, b);
    }
    return CHANGE_UNSURE;
}

Change compare_references(Comparer *comparer, const Reference *a, const Reference *b)
{
    if (a->kind != b->kind)
        return CHANGE_INSTRUCTIONS;
    guint votes = comparer->votes->len, differing = g_hash_table_size(comparer->differing);
    Change change = compare_by_kind(comparer, a, b);
    bool taken = a->kind == REFERENCE_ADDRESS || a->kind == REFERENCE_MAYBE_ADDRESS;
    if (taken && change &&
        same_counted_string(comparer, a->target, b->target, counted_length_near(comparer, a)))
        return CHANGE_NONE;
    if (!taken || (!change && votes == comparer->votes->len) || !ends_array(comparer, a, b))
        return change;
    /* Its end must then be the end of the same thing. */
    const Symbol *left = image_symbol_around(comparer->sides[0].binary, a->target - 1);
    const Symbol *right = image_symbol_around(comparer->sides[1].binary, b->target - 1);
    g_array_set_size(comparer->votes, votes);
    if (g_hash_table_size(comparer->differing) > differing)
        g_hash_table_remove(comparer->differing, &(AddressPair){a->target, b->target});
    return left && right && left->key != right->key ? change : CHANGE_NONE;
}
