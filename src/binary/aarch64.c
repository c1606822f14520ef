/* Decodes AArch64. Only the few instructions that can hold an address need to be understood. */
#include "binary/aarch64.h"

#define NOP 0xd503201fU

Flow aarch64_flow(uint32_t word, uint64_t address, Use *branch)
{
    guint low = 5, count = 0;
    Flow flow = FLOW_BRANCH;
    if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
        low = 0;
        count = 26;
        flow = word >> 31 ? FLOW_CALL : FLOW_JUMP;
    } else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
        count = 19; /* b.cond, cbz, cbnz */
    } else if ((word & 0x7e000000) == 0x36000000) {
        count = 14;                                 /* tbz, tbnz */
    } else if ((word & 0xfe000000) == 0xd6000000) { /* br, blr, ret */
        guint operation = bit_field(word, 21, 2);
        return operation == 0 ? FLOW_COMPUTED : operation == 1 ? FLOW_CALL : FLOW_END;
    } else {
        return (word & 0xffe0001f) == 0xd4200000 ? FLOW_END : FLOW_NEXT; /* brk */
    }
    *branch = (Use){address + 4 * signed_field(word, low, count), ((1U << count) - 1) << low,
                    REFERENCE_BRANCH, .found = true};
    return flow;
}

uint64_t aarch64_adr_target(uint32_t word, uint64_t address)
{
    int64_t value = signed_field(word, 5, 19) * 4 + bit_field(word, 29, 2);
    return word & ADRP_BIT ? (address & ~UINT64_C(0xfff)) + value * 4096 : address + value;
}

static void add_instruction(Code *code, uint32_t offset, uint32_t word, Use use)
{
    const Function *function = code->function;
    Instruction instruction = {offset, .target = NO_TARGET, .length = 4};
    Use branch;
    instruction.flow = aarch64_flow(word, function->address + offset, &branch);

    uint8_t tag = use.found ? 1 + use.kind : 0;
    bool whole_address = use.blanked && use.kind <= REFERENCE_ADDRESS;
    if (use.found && whole_address && use.target - function->address < function->size) {
        instruction.target = use.target - function->address;
        tag |= 0x80;
    } else if (use.found) {
        code_add_reference(code, use.kind, use.target, use.size);
    }
    /* Linkers turn adrp into adr at some addresses, to avoid Cortex-A53 erratum 843419. */
    word = (word & ~use.blanked) | (use.found && use.kind == REFERENCE_PAGE ? ADRP_BIT : 0);
    code_add(code, instruction, (uint8_t[]){tag, word, word >> 8, word >> 16, word >> 24}, 5);
}

void aarch64_decode(Code *code)
{
    const Function *function = code->function;
    g_autofree Use *uses = aarch64_trace(function);
    uint32_t words = function->size / 4;
    for (uint32_t i = 0; i < words; i++) {
        uint32_t word = aarch64_word(function->code, i);
        if (word == NOP)
            code_add_padding(code, 4);
        else
            add_instruction(code, 4 * i, word, uses[i]);
    }
    for (uint32_t offset = 4 * words; offset < function->size; offset++)
        code_add(code, (Instruction){offset, .target = NO_TARGET, .length = 1},
                 function->code + offset, 1);
}

int aarch64_filler_length(const uint8_t *bytes, uint64_t size)
{
    const uint32_t lld_trap = 0xd4d4d4d4;
    if (size < 4)
        return bytes[0] ? -1 : 1;
    uint32_t word = aarch64_word(bytes, 0);
    return word == NOP || word == 0 || word == lld_trap ? 4 : -4;
}

uint64_t aarch64_stub_slot(const Binary *binary, uint64_t address)
{
    /* adrp x16, then ldr x17; a `bti c` may come first. */
    for (uint64_t at = address; at - address <= 4; at += 4) {
        const uint8_t *bytes = image_bytes(binary, at, 8);
        if (bytes && is_adr_or_adrp(aarch64_word(bytes, 0)))
            return aarch64_adr_target(aarch64_word(bytes, 0), at) +
                   8 * (uint64_t)bit_field(aarch64_word(bytes, 1), 10, 12);
    }
    return 0;
}
