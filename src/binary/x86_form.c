/* A large program has millions of instructions but only thousands of Forms, so Zydis is asked once
 * for each. No instruction's leading bytes are the start of another's. */
#include "binary/x86.h"

enum { CACHE_BITS = 14, LONGEST_KEY = 7, PREFIX_FS = 0x64 };

struct FormCache {
    uint64_t keys[1 << CACHE_BITS];
    Form forms[1 << CACHE_BITS];
};

FormCache *x86_cache_new(void)
{
    return g_new0(FormCache, 1);
}

static ZydisDecoder decoder_new(bool minimal)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, minimal);
    return decoder;
}

bool x86_decode_operands(const Function *function, const Instruction *instruction,
                         ZydisDisassembledInstruction *full)
{
    ZydisDecoder decoder = decoder_new(false);
    return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, function->code + instruction->offset,
                                               instruction->length, &full->info, full->operands));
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

static bool decode_form(const uint8_t *bytes, uint64_t size, Form *form)
{
    ZydisDecoder decoder = decoder_new(true);
    ZydisDecodedInstruction decoded;
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &decoded)))
        return false;
    const ZydisDecodedInstructionRaw *raw = &decoded.raw;
    bool from_rip = raw->disp.size && (decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM) &&
                    raw->modrm.mod == 0 && raw->modrm.rm == 5;
    *form = (Form){
        .mnemonic = decoded.mnemonic,
        .length = decoded.length,
        .prefixes = raw->prefix_count,
        .flow = flow_of(&decoded),
        .has_fs_prefix = memchr(bytes, PREFIX_FS, raw->prefix_count) != NULL,
        /* Zydis calls the reserved hint opcodes nops too, but later processors give them meanings.
         */
        .is_nop = decoded.mnemonic == ZYDIS_MNEMONIC_NOP &&
                  (decoded.opcode == 0x90 || decoded.opcode == 0x1f),
        .displacement = {raw->disp.offset, raw->disp.size / 8, true, from_rip},
        .immediate = {raw->imm[0].offset, raw->imm[0].size / 8, raw->imm[0].is_signed,
                      raw->imm[0].is_relative},
    };
    return true;
}

static uint64_t key_of(uint64_t word, guint length)
{
    return word << (64 - 8 * length) | length;
}

static guint slot_of(uint64_t key)
{
    return (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CACHE_BITS);
}

bool x86_form(FormCache *cache, const uint8_t *bytes, uint64_t size, Form *form)
{
    uint64_t word = 0;
    if (!cache)
        return decode_form(bytes, size, form);
    if (size >= sizeof word)
        memcpy(&word, bytes, sizeof word);
    else
        memcpy(&word, bytes, size);
    word = GUINT64_FROM_LE(word);
    for (guint length = 1; length <= LONGEST_KEY; length++) {
        uint64_t key = key_of(word, length);
        if (cache->keys[slot_of(key)] == key) {
            *form = cache->forms[slot_of(key)];
            return form->length <= size;
        }
    }
    if (!decode_form(bytes, size, form))
        return false;
    guint length = form->displacement.size ? form->displacement.offset
                   : form->immediate.size  ? form->immediate.offset
                                           : form->length;
    if (length <= LONGEST_KEY) {
        cache->keys[slot_of(key_of(word, length))] = key_of(word, length);
        cache->forms[slot_of(key_of(word, length))] = *form;
    }
    return true;
}

int64_t x86_field_value(const uint8_t *bytes, Field field)
{
    uint64_t value = 0;
    for (guint i = 0; i < field.size; i++)
        value = value >> 8 | (uint64_t)bytes[field.offset + i] << 56;
    guint spare = (64 - 8 * field.size) % 64;
    return field.is_signed ? (int64_t)value >> spare : (int64_t)(value >> spare);
}
