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

/* Clang turns a table of strings into offsets too. `strict` asks that each starts a string. */
static uint64_t string_table_length(const Binary *binary, uint64_t table, uint64_t extent,
                                    bool strict)
{
    uint64_t count = 0, target;
    size_t length;
    for (; count < extent / 4 && (target = image_table_entry(binary, table, count)); count++) {
        const uint8_t *previous = image_bytes(binary, target - 1, 1);
        if (target - table < extent || !image_text(binary, target, &length) ||
            (strict && (!length || (previous && *previous))))
            return 0;
    }
    return count >= 2 ? count : 0;
}

static bool rest_is_empty(const Binary *binary, uint64_t table, uint64_t count, uint64_t extent)
{
    for (; count < extent / 4; count++)
        if (image_table_entry(binary, table, count))
            return false;
    return true;
}

static uint64_t table_length(const Comparer *comparer, guint which, uint64_t table, uint64_t extent,
                             bool same_bytes)
{
    const Binary *binary = comparer->sides[which].binary;
    uint64_t count = jump_table_length(comparer->assumed->functions[which], table, extent);
    /* Hand-written assembly, such as glibc's strcpy, does not always align its jump tables. */
    if (count || table % 4)
        return count;
    count = string_table_length(binary, table, extent, same_bytes);
    return rest_is_empty(binary, table, count, extent) ? count : 0;
}

bool compare_jump_tables(Comparer *comparer, const uint64_t addresses[2], const uint64_t extents[2],
                         Change *change)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    uint64_t common = MIN(extents[0], extents[1]);
    const uint8_t *x = image_bytes(before, addresses[0], common);
    const uint8_t *y = image_bytes(after, addresses[1], common);
    if (!x || !y)
        return false;
    bool same_bytes = memcmp(x, y, common) == 0;
    uint64_t counts[2];
    for (guint i = 0; i < 2; i++)
        counts[i] = table_length(comparer, i, addresses[i], extents[i], same_bytes);
    /* An address just outside a neighbour may fall inside the table, and seem to end it. */
    guint cut = counts[1] < counts[0];
    if (counts[cut] < counts[!cut] && counts[cut] == extents[cut] / 4)
        counts[cut] =
            jump_table_length(comparer->assumed->functions[cut], addresses[cut], 4 * counts[!cut]);
    uint64_t count = counts[0];
    if (!count || count != counts[1])
        return false;
    *change = CHANGE_NONE;
    for (uint64_t i = 0; i < count && !*change; i++)
        if (compare_targets(comparer, image_table_entry(before, addresses[0], i),
                            image_table_entry(after, addresses[1], i), 0))
            *change = CHANGE_DATA;
    return true;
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
    return !*change || own[0]->size != own[1]->size;
}
