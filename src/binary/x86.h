/* x86-64 instructions, decoded by Zydis. */
#pragma once

#include "binary/code.h"
#include <Zydis/Zydis.h>

/* A displacement or an immediate. */
typedef struct {
    uint8_t offset, size; /* in bytes; the size is 0 if there is none */
    bool is_signed, is_relative;
} Field;

/* What an instruction's bytes before its first Field say about it. */
typedef struct {
    uint16_t mnemonic;
    uint8_t length, prefixes, flow;
    bool has_fs_prefix, is_nop;
    Field displacement, immediate;
} Form;

/* `cache` may be NULL. False if the bytes are no instruction. */
bool x86_form(FormCache *cache, const uint8_t *bytes, uint64_t size, Form *form);
int64_t x86_field_value(const uint8_t *bytes, Field field);

/* Sets `info` and `operands`. Many times slower than finding a Form. */
bool x86_decode_operands(const Function *function, const Instruction *instruction,
                         ZydisDisassembledInstruction *full);
