/* Decodes x86-64 with Zydis. */
#include "binary/x86.h"

enum {
    /* Linkers put no address below this, and thread-local variables seldom reach it. */
    SMALL_NUMBER = 1 << 20,
    PREFIX_FS = 0x64,
};

typedef struct {
    Code *code;
    const Binary *binary;
    ZydisDecoder decoder;
    bool uses_tls, blanks_tls;

    /* The instruction in hand. Its shape is a tag for each blanked field, then its bytes. */
    ZydisDecodedInstruction decoded;
    Instruction instruction;
    uint64_t address;
    uint8_t shape[1 + ZYDIS_MAX_INSTRUCTION_LENGTH];
} Decoding;

static ZydisDecoder decoder_new(bool minimal)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, minimal);
    return decoder;
}

static bool decode(const ZydisDecoder *decoder, const uint8_t *bytes, uint64_t size,
                   ZydisDecodedInstruction *decoded)
{
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, NULL, bytes, size, decoded));
}

bool x86_decode_operands(const Function *function, const Instruction *instruction,
                         ZydisDisassembledInstruction *full)
{
    ZydisDecoder decoder = decoder_new(false);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, function->code + instruction->offset,
                                               instruction->length, &full->info, full->operands));
}

static bool is_rip_relative(const ZydisDecodedInstruction *decoded)
{
    return decoded->raw.disp.size && (decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
           decoded->raw.modrm.mod == 0 && decoded->raw.modrm.rm == 5;
}

static bool has_fs_prefix(const ZydisDecodedInstruction *decoded)
{
    for (guint i = 0; i < decoded->raw.prefix_count; i++)
        if (decoded->raw.prefixes[i].value == PREFIX_FS)
            return true;
    return false;
}

static Flow flow_of(const ZydisDecodedInstruction *decoded)
{
    bool direct = decoded->raw.imm[0].is_relative;
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        return FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return direct ? FLOW_JUMP : FLOW_COMPUTED;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_UD2:
        return FLOW_END;
    default:
        return direct ? FLOW_BRANCH : FLOW_NEXT;
    }
}

/* How many bytes the memory operand covers, or 0. Only constants are worth the full decoding. */
static guint access_size(const Decoding *d, uint64_t target)
{
    const Section *section = image_section_at(d->binary, target);
    if (section && section->kind == SECTION_VARIABLE)
        return 1;
    ZydisDisassembledInstruction full;
    if (!x86_decode_operands(d->code->function, &d->instruction, &full))
        return 0;
    for (guint i = 0; i < full.info.operand_count; i++)
        if (full.operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return full.operands[i].size / 8;
    return 0;
}

static void blank(Decoding *d, guint offset, guint bits, guint tag)
{
    memset(d->shape + 1 + offset, 0, bits / 8);
    d->shape[0] = d->shape[0] * 6 + tag;
}

enum { TAG_INNER = 1, TAG_OUTER, TAG_GOT, TAG_TLS, TAG_NUMBER };

/* An address relative to the next instruction. */
static void take_relative(Decoding *d, guint offset, guint bits, int64_t value, bool is_branch)
{
    const Function *function = d->code->function;
    uint64_t next = d->address + d->decoded.length, target = next + value;
    const Pointer *pending = NULL;
    if (d->binary->is_object && (pending = image_pointer_in(d->binary, d->address + offset, 1)))
        target = pending->target + (next - pending->address);

    if (pending && pending->kind != POINTER_DIRECT) {
        blank(d, offset, bits, pending->kind == POINTER_TLS ? TAG_TLS : TAG_GOT);
        code_add_reference(d->code, REFERENCE_ADDRESS, target, 0);
        return;
    }
    if (target - function->address < function->size) {
        blank(d, offset, bits, TAG_INNER);
        d->instruction.target = target - function->address;
        return;
    }
    blank(d, offset, bits, TAG_OUTER);
    if (is_branch) {
        code_add_reference(d->code, REFERENCE_BRANCH, target, 0);
    } else if (d->decoded.mnemonic == ZYDIS_MNEMONIC_LEA) {
        const Pointer *slot = d->binary->tls_shift ? image_pointer_in(d->binary, target, 1) : NULL;
        d->uses_tls |= slot && slot->kind == POINTER_TLS;
        code_add_reference(d->code, REFERENCE_ADDRESS, target, 0);
    } else {
        code_add_reference(d->code, REFERENCE_ACCESS, target, access_size(d, target));
    }
}

static bool can_hold_address(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_PUSH ||
           mnemonic == ZYDIS_MNEMONIC_CMP || mnemonic == ZYDIS_MNEMONIC_ADD ||
           mnemonic == ZYDIS_MNEMONIC_SUB;
}

/* A displacement or an immediate of 32 bits or more, which a linker may have filled in. */
static void take_number(Decoding *d, guint offset, guint bits, int64_t value, bool is_displacement)
{
    const Binary *binary = d->binary;
    if (binary->is_object) {
        const Pointer *pending = image_pointer_in(binary, d->address + offset, 1);
        if (pending) {
            blank(d, offset, bits, pending->kind == POINTER_TLS ? TAG_TLS : TAG_OUTER);
            code_add_reference(d->code, REFERENCE_ADDRESS, pending->target, 0);
        }
        return;
    }
    if (!is_displacement && !can_hold_address(d->decoded.mnemonic))
        return;
    bool small = value > -SMALL_NUMBER && value < SMALL_NUMBER;
    if (is_displacement && binary->tls_shift && has_fs_prefix(&d->decoded)) {
        d->uses_tls |= value <= 0;
        if (value < 0 && value >= -binary->tls_shift) {
            blank(d, offset, bits, TAG_TLS);
            code_add_reference(d->code, REFERENCE_ADDRESS, TLS_BASE + value + binary->tls_shift, 0);
        }
    } else if (small && d->blanks_tls) {
        blank(d, offset, bits, TAG_NUMBER);
        code_add_reference(d->code, REFERENCE_MAYBE_TLS, value, 0);
    } else if ((binary->is_fixed && value >= SMALL_NUMBER) || (binary->is_raw && bits == 64)) {
        blank(d, offset, bits, TAG_NUMBER);
        code_add_reference(d->code, REFERENCE_MAYBE_ADDRESS, value, 0);
    }
}

/* Short and near forms of a branch get one shape, since padding decides between them. */
static guint shape_branch(Decoding *d)
{
    guint prefixes = d->decoded.raw.prefix_count;
    d->shape[1 + prefixes] = d->decoded.mnemonic & 0xff;
    d->shape[2 + prefixes] = d->decoded.mnemonic >> 8;
    d->shape[0] |= 0x80;
    return 3 + prefixes;
}

static void add_instruction(Decoding *d)
{
    const ZydisDecodedInstructionRaw *raw = &d->decoded.raw;
    guint size = 1 + d->decoded.length;
    d->instruction.length = d->decoded.length;
    d->instruction.flow = flow_of(&d->decoded);
    memcpy(d->shape + 1, d->code->function->code + d->instruction.offset, d->decoded.length);

    if (is_rip_relative(&d->decoded))
        take_relative(d, raw->disp.offset, raw->disp.size, raw->disp.value, false);
    else if (raw->disp.size >= 32)
        take_number(d, raw->disp.offset, raw->disp.size, raw->disp.value, true);
    else if (raw->prefix_count && has_fs_prefix(&d->decoded))
        d->uses_tls = true;

    if (raw->imm[0].is_relative) {
        take_relative(d, raw->imm[0].offset, raw->imm[0].size, raw->imm[0].value.s, true);
        size = shape_branch(d);
    } else if (raw->imm[0].size >= 32) {
        take_number(d, raw->imm[0].offset, raw->imm[0].size, raw->imm[0].value.s, false);
    }
    code_add(d->code, d->instruction, d->shape, size);
}

/* Zydis calls the reserved hint opcodes nops too, but later processors give them meanings. */
static bool is_nop(const ZydisDecodedInstruction *decoded)
{
    return decoded->mnemonic == ZYDIS_MNEMONIC_NOP &&
           (decoded->opcode == 0x90 || decoded->opcode == 0x1f);
}

static void decode_all(Decoding *d)
{
    enum { TAG_UNDECODED = 0x7f };
    const Function *function = d->code->function;
    for (uint32_t offset = 0; offset < function->size; offset += d->decoded.length) {
        d->instruction = (Instruction){offset, .target = NO_TARGET, .length = 1};
        d->address = function->address + offset;
        d->shape[0] = 0;
        if (!decode(&d->decoder, function->code + offset, function->size - offset, &d->decoded)) {
            d->decoded.length = 1;
            d->code->undecoded = true;
            code_add(d->code, d->instruction, (uint8_t[]){TAG_UNDECODED, function->code[offset]},
                     2);
        } else if (is_nop(&d->decoded)) {
            code_add_padding(d->code, d->decoded.length);
        } else {
            add_instruction(d);
        }
    }
}

void x86_decode(Code *code)
{
    Decoding d = {code, code->function->binary, decoder_new(true)};
    decode_all(&d);
    /* Offsets of thread-local variables look like any small number, so they are only suspected
     * in a function that is seen to use the thread pointer. */
    if (d.uses_tls && d.binary->tls_shift) {
        code->instructions->len = code->shape->len = code->references->len = code->paddings->len =
            0;
        d.blanks_tls = true;
        decode_all(&d);
    }
}

int x86_filler_length(const uint8_t *bytes, uint64_t size)
{
    enum { INT3 = 0xcc };
    if (bytes[0] == INT3 || bytes[0] == 0)
        return 1;
    ZydisDecoder decoder = decoder_new(true);
    ZydisDecodedInstruction decoded;
    if (!decode(&decoder, bytes, size, &decoded)) /* an unwind entry may start inside a nop */
        return size >= 2 && size < 8 && bytes[0] == 0x0f && bytes[1] == 0x1f ? (int)size : -1;
    return is_nop(&decoded) ? decoded.length : -decoded.length;
}

uint64_t x86_stub_slot(const Binary *binary, uint64_t address)
{
    enum { LONGEST_STUB = 16 };
    ZydisDecoder decoder = decoder_new(true);
    ZydisDecodedInstruction decoded;
    const Section *section = image_section_at(binary, address);
    for (uint64_t at = address - section->address, end = MIN(at + LONGEST_STUB, section->size);
         at < end && decode(&decoder, section->data + at, section->size - at, &decoded);) {
        at += decoded.length;
        if (decoded.mnemonic == ZYDIS_MNEMONIC_JMP)
            return is_rip_relative(&decoded) ? section->address + at + decoded.raw.disp.value : 0;
    }
    return 0;
}
