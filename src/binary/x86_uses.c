/* What becomes of an address once it is in a register. */
#include "binary/x86.h"

static ZydisRegister whole(ZydisRegister part)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

static bool mentions(const ZydisDisassembledInstruction *full, ZydisRegister held, bool *as_pointer)
{
    bool found = false;
    for (guint i = 0; i < full->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &full->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            *as_pointer |= whole(operand->mem.base) == held || whole(operand->mem.index) == held;
        found |= operand->type == ZYDIS_OPERAND_TYPE_REGISTER && whole(operand->reg.value) == held;
    }
    return found || *as_pointer;
}

static bool calls_preserve(ZydisRegister held)
{
    return held == ZYDIS_REGISTER_RBX || held == ZYDIS_REGISTER_RBP ||
           (held >= ZYDIS_REGISTER_R12 && held <= ZYDIS_REGISTER_R15);
}

bool x86_only_compared(const Code *code, guint index)
{
    enum { FURTHEST = 256 };
    ZydisDisassembledInstruction full;
    if (!x86_decode_operands(code->function, code_at(code, index), &full))
        return false;
    if (full.info.mnemonic == ZYDIS_MNEMONIC_CMP ||
        full.operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER)
        return full.info.mnemonic == ZYDIS_MNEMONIC_CMP;
    ZydisRegister held = whole(full.operands[0].reg.value);
    for (guint i = index + 1; i < MIN(code->instructions->len, index + FURTHEST); i++) {
        bool as_pointer = false;
        if (!x86_decode_operands(code->function, code_at(code, i), &full) ||
            (code_at(code, i)->flow == FLOW_CALL && !calls_preserve(held)))
            return false;
        if (mentions(&full, held, &as_pointer))
            return full.info.mnemonic == ZYDIS_MNEMONIC_CMP && !as_pointer;
    }
    return false;
}

/* The instruction that soon uses the address made at `index`, if it does so as the base of a memory
 * operand; otherwise 0. Sets `full` to it, and `place` to that operand. */
static guint use_as_base(const Code *code, guint index, ZydisDisassembledInstruction *full,
                         ZydisDecodedOperandMem *place)
{
    enum { FURTHEST = 4 };
    if (!x86_decode_operands(code->function, code_at(code, index), full) ||
        full->operands[0].type != ZYDIS_OPERAND_TYPE_REGISTER)
        return 0;
    ZydisRegister held = whole(full->operands[0].reg.value);
    for (guint i = index + 1; i < MIN(code->instructions->len, index + 1 + FURTHEST); i++) {
        bool as_pointer = false;
        if (!x86_decode_operands(code->function, code_at(code, i), full))
            return 0;
        if (!mentions(full, held, &as_pointer))
            continue;
        *place = full->operands[full->operands[0].type != ZYDIS_OPERAND_TYPE_MEMORY].mem;
        return as_pointer && whole(place->base) == held ? i : 0;
    }
    return 0;
}

uint64_t x86_step_back(const Code *code, guint index)
{
    ZydisDisassembledInstruction full;
    ZydisDecodedOperandMem source;
    bool steps = use_as_base(code, index, &full, &source) &&
                 full.info.mnemonic == ZYDIS_MNEMONIC_LEA && source.index == ZYDIS_REGISTER_NONE &&
                 source.disp.value < 0;
    return steps ? -source.disp.value : 0;
}

/* The constant that an instruction near `index` and before `use` puts in a register, or 0. */
static uint64_t constant_in(const Code *code, guint index, guint use, ZydisRegister held)
{
    enum { FURTHEST = 4 };
    ZydisDisassembledInstruction full;
    for (guint i = use; i-- > index - MIN(index, FURTHEST);) {
        bool as_pointer = false;
        if (!x86_decode_operands(code->function, code_at(code, i), &full) || code_at(code, i)->flow)
            return 0;
        if (!mentions(&full, held, &as_pointer))
            continue;
        bool sets = full.info.mnemonic == ZYDIS_MNEMONIC_MOV && !as_pointer &&
                    full.operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
        return sets ? full.operands[1].imm.value.u : 0;
    }
    return 0;
}

uint64_t x86_first_index(const Code *code, guint index)
{
    ZydisDisassembledInstruction full;
    ZydisDecodedOperandMem place;
    guint use = use_as_base(code, index, &full, &place);
    bool indexes = use && place.index != ZYDIS_REGISTER_NONE && place.disp.value == 0;
    return indexes ? place.scale * constant_in(code, index, use, whole(place.index)) : 0;
}
