/* Tables of offsets, whose bytes change whenever anything moves. */
#include "base/cursor.h"
#include "binary/aarch64.h"
#include "binary/compare.h"

static bool is_in_code(const Binary *binary, uint64_t address)
{
    return address &&
           (binary_function_at(binary, address) || binary_function_at(binary, address - 1));
}

/* Some cases may lie in the function's cold part, but not all. */
static uint64_t jump_table_length(const Function *function, uint64_t table, uint64_t extent)
{
    uint64_t count = 0, target;
    bool reaches_function = false;
    for (; count < extent / 4 &&
           is_in_code(function->binary, target = image_table_entry(function->binary, table, count));
         count++)
        reaches_function |= target - function->address < function->size;
    return reaches_function ? count : 0;
}

bool jump_table_starts_at(Comparer *comparer, uint64_t address)
{
    const Function *function = comparer->assumed->functions[0];
    const Pointer *first = image_pointer_in(function->binary, address, 1);
    return first ? first->target - function->address < function->size
                 : jump_table_length(function, address,
                                     side_extent(&comparer->sides[0], address, true)) > 0;
}

static Change compare_entries(Comparer *comparer, const uint64_t tables[2], uint64_t count)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    for (uint64_t i = 0; i < count; i++) {
        Change change = compare_targets(comparer, image_table_entry(before, tables[0], i),
                                        image_table_entry(after, tables[1], i), 0);
        if (change > CHANGE_UNSURE)
            return CHANGE_DATA;
        if (change)
            return change;
    }
    comparer_followed(comparer, tables[0], tables[1], 4 * count);
    return CHANGE_NONE;
}

/* 0 unless both are jump tables of one length. */
static uint64_t count_cases(const Comparer *comparer, const uint64_t tables[2],
                            const uint64_t extents[2])
{
    const Function *const *own = comparer->assumed->functions;
    uint64_t counts[] = {jump_table_length(own[0], tables[0], extents[0]),
                         jump_table_length(own[1], tables[1], extents[1])};
    guint cut = counts[1] < counts[0];
    /* An address just outside a neighbour may fall inside the table, and seem to end it. */
    if (counts[cut] < counts[!cut] && counts[cut] == extents[cut] / 4)
        counts[cut] = jump_table_length(own[cut], tables[cut], 4 * counts[!cut]);
    /* What follows a table may by chance read as a case in some other function. */
    for (uint64_t i = counts[cut]; i < counts[!cut]; i++)
        if (image_table_entry(own[!cut]->binary, tables[!cut], i) - own[!cut]->address <
            own[!cut]->size)
            return 0;
    return counts[cut];
}

bool compare_jump_tables(Comparer *comparer, const uint64_t addresses[2], const uint64_t extents[2],
                         Change *change)
{
    const Binary *binaries[] = {comparer->sides[0].binary, comparer->sides[1].binary};
    uint64_t common = MIN(extents[0], extents[1]);
    const uint8_t *x = image_bytes(binaries[0], addresses[0], common);
    const uint8_t *y = image_bytes(binaries[1], addresses[1], common);
    if (!x || !y)
        return false;
    uint64_t count = count_cases(comparer, addresses, extents);
    if (count)
        *change = compare_entries(comparer, addresses, count);
    /* Only jump tables in assembly, such as glibc's strcpy has, may be unaligned. */
    if (count || (addresses[0] | addresses[1]) % 4)
        return count;

    bool same_bytes = memcmp(x, y, common) == 0, nothing_follows = true;
    uint64_t counts[2];
    for (guint i = 0; i < 2; i++) {
        counts[i] = string_table_length(binaries[i], addresses[i], extents[i], same_bytes);
        nothing_follows &= counts[i] && image_only_zeros(binaries[i], addresses[i] + 4 * counts[i],
                                                         extents[i] / 4 * 4 - 4 * counts[i]);
    }
    if (!counts[0] || counts[0] != counts[1] || (!nothing_follows && !memcmp(x, y, 4 * counts[0])))
        return false;
    /* Other numbers that lead to the same strings are no accident, whatever follows them. */
    *change = compare_entries(comparer, addresses, counts[0]);
    return nothing_follows || !*change;
}

/* AArch64's tables hold one or two bytes for each case: instructions counted from a label. */
typedef struct {
    uint64_t label;
    guint width;
    bool is_signed;
} Dispatch;

static bool find_dispatch(Side *side, const Function *function, guint first, Dispatch *dispatch)
{
    enum { LONGEST_DISPATCH = 8 };
    const Code *code = side_code(side, function);
    *dispatch = (Dispatch){0};
    for (guint i = first; i < MIN(first + LONGEST_DISPATCH, code->instructions->len); i++) {
        const Instruction *instruction = code_at(code, i);
        uint32_t word =
            instruction->length == 4 ? aarch64_word(function->code, instruction->offset / 4) : 0;
        if ((word & 0xbfe00c00) == 0x38600800) /* ldrb or ldrh, indexed by a register */
            dispatch->width = 1 + bit_field(word, 30, 1);
        else if (is_adr_or_adrp(word) && instruction->target != NO_TARGET)
            dispatch->label = function->address + instruction->target;
        else if ((word & 0xffe08000) == 0x8b208000) /* add, sign-extended */
            dispatch->is_signed = true;
        else if (instruction->flow)
            return instruction->flow == FLOW_COMPUTED && dispatch->width && dispatch->label;
    }
    return false;
}

static uint64_t case_target(const uint8_t *table, uint64_t index, Dispatch dispatch)
{
    Cursor cursor = cursor_over(table + index * dispatch.width, dispatch.width);
    uint32_t entry = dispatch.width == 1 ? cursor_u8(&cursor) : cursor_u16(&cursor);
    return dispatch.label +
           4 * (dispatch.is_signed ? signed_field(entry, 0, 8 * dispatch.width) : entry);
}

bool compare_aarch64_jump_tables(Comparer *comparer, const Reference *a, const Reference *b,
                                 Change *change)
{
    const Reference *references[] = {a, b};
    const uint8_t *tables[2];
    uint64_t count = UINT64_MAX;
    Dispatch dispatch[2];

    const Function *const *own = comparer->assumed->functions;
    if (own[0]->binary->arch != ARCH_AARCH64)
        return false;
    for (guint i = 0; i < 2; i++) {
        Side *side = &comparer->sides[i];
        uint64_t table = references[i]->target;
        if (!(tables[i] = image_bytes(side->binary, table, 1)) ||
            !find_dispatch(side, own[i], references[i]->instruction, &dispatch[i]))
            return false;
        count = MIN(count, side_extent(side, table, true) / dispatch[i].width);
    }
    *change = CHANGE_NONE;
    for (uint64_t i = 0; i < count && !*change; i++)
        if (compare_places(comparer, case_target(tables[0], i, dispatch[0]),
                           case_target(tables[1], i, dispatch[1])))
            *change = CHANGE_DATA;
    if (!*change)
        comparer_followed(comparer, a->target, b->target, count * dispatch[0].width);
    return !*change || own[0]->size != own[1]->size;
}
