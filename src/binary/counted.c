/* Rust's and Go's strings have no NUL, and run straight into whatever the linker put next, unused
 * strings included. Their length travels beside their address. */
#include "binary/aarch64.h"
#include "binary/compare.h"
#include "binary/x86.h"

/* Whether what follows the string on one side lies somewhere on the other too. */
static bool rest_is_elsewhere(Comparer *comparer, guint which, const uint64_t addresses[2],
                              uint64_t length)
{
    enum { WINDOW = 4 };
    Side *side = &comparer->sides[which];
    const Section *other = image_section_at(comparer->sides[!which].binary, addresses[!which]);
    uint64_t extent = side_extent(side, addresses[which], true);
    if (extent <= length)
        return true;
    const uint8_t *rest = image_bytes(side->binary, addresses[which] + length, extent - length);
    return rest && (!*rest || memmem(other->data, other->size, rest, MIN(extent - length, WINDOW)));
}

bool same_counted_string(Comparer *comparer, uint64_t a, uint64_t b, uint64_t length)
{
    const Binary *before = comparer->sides[0].binary, *after = comparer->sides[1].binary;
    const uint8_t *x = image_bytes(before, a, length), *y = image_bytes(after, b, length);
    if (!before->has_counted_strings || !length || !x || !y || memcmp(x, y, length) != 0 ||
        !g_utf8_validate_len((const char *)x, length, NULL) || image_symbol_around(before, a))
        return false;
    /* Other neighbours have other sizes, and differ from their start. */
    uint64_t extents[] = {side_extent(&comparer->sides[0], a, true),
                          side_extent(&comparer->sides[1], b, true)};
    if (extents[0] == extents[1] ||
        (MIN(extents[0], extents[1]) >= length + 2 && memcmp(x + length, y + length, 2) == 0))
        return false;
    return rest_is_elsewhere(comparer, 0, (uint64_t[]){a, b}, length) &&
           rest_is_elsewhere(comparer, 1, (uint64_t[]){a, b}, length);
}

static uint64_t moved_immediate(const Function *function, const Instruction *instruction)
{
    ZydisDisassembledInstruction full;
    if (function->binary->arch == ARCH_AARCH64) {
        uint32_t word =
            instruction->length == 4 ? aarch64_word(function->code + instruction->offset, 0) : 0;
        return (word & 0x7fe00000) == 0x52800000 ? bit_field(word, 5, 16) : 0; /* movz */
    }
    bool moves =
        x86_decode_operands(function, instruction, &full) &&
        (full.info.mnemonic == ZYDIS_MNEMONIC_MOV || full.info.mnemonic == ZYDIS_MNEMONIC_PUSH);
    return moves && full.info.raw.imm[0].size ? full.info.raw.imm[0].value.u : 0;
}

uint64_t counted_length_near(Comparer *comparer, const Reference *reference)
{
    enum { NEAR = 4 };
    Side *side = &comparer->sides[0];
    if (!side->binary->has_counted_strings)
        return 0;
    const Code *code = side_code(side, comparer->assumed->functions[0]);
    uint64_t extent = side_extent(side, reference->target, true), longest = 0;
    guint at = reference->instruction;
    for (guint i = at - MIN(at, NEAR); i <= at + NEAR && i < code->instructions->len; i++) {
        uint64_t value = moved_immediate(code->function, code_at(code, i));
        if (value <= extent)
            longest = MAX(longest, value);
    }
    return longest;
}
