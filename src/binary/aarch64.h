/* AArch64 builds an address in several instructions; these follow it through the registers.
 * Encodings are from the Arm Architecture Reference Manual, "A64 instruction set encoding". */
#pragma once

#include "binary/code.h"

/* What one instruction refers to. */
typedef struct {
    uint64_t target;
    uint32_t blanked; /* the bits that hold part of the address */
    uint8_t kind;     /* a ReferenceKind */
    uint8_t size;
    bool found;
} Use;

/* One Use for each word of the function. */
Use *aarch64_trace(const Function *function);

/* How the word at `address` passes control on, and to where if it says so. */
Flow aarch64_flow(uint32_t word, uint64_t address, Use *branch);

/* Of adr or adrp. */
uint64_t aarch64_adr_target(uint32_t word, uint64_t address);

static inline uint32_t aarch64_word(const uint8_t *bytes, uint64_t index)
{
    uint32_t word;
    memcpy(&word, bytes + 4 * index, sizeof word);
    return GUINT32_FROM_LE(word);
}

static inline uint32_t bit_field(uint32_t word, guint low, guint count)
{
    return word >> low & ((1U << count) - 1);
}

static inline int64_t signed_field(uint32_t word, guint low, guint count)
{
    return (int32_t)(word << (32 - low - count)) >> (32 - count);
}

static inline bool is_adr_or_adrp(uint32_t word)
{
    return (word & 0x1f000000) == 0x10000000;
}

#define ADR_BITS 0x60ffffe0U
#define ADRP_BIT 0x80000000U
#define IMM12_BITS 0x003ffc00U
#define IMM16_BITS 0x001fffe0U
#define IMM19_BITS 0x00ffffe0U
