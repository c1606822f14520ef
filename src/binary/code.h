/* A function's instructions, split into what stays when it moves and what it refers to. */
#pragma once

#include "binary/image.h"

typedef enum {
    REFERENCE_BRANCH,
    REFERENCE_ACCESS,        /* reads or writes `size` bytes there */
    REFERENCE_ADDRESS,       /* takes the address, and may use any part of what lies there */
    REFERENCE_MAYBE_ADDRESS, /* a number that is an address or a constant */
    REFERENCE_MAYBE_TLS,     /* a number that is a thread-local offset or a constant */
    REFERENCE_PAGE,          /* AArch64's adrp; `size` is 1 if an instruction completes it */
    REFERENCE_DERIVED,       /* a fixed offset from an address taken earlier */
} ReferenceKind;

typedef struct {
    uint64_t target;
    uint32_t instruction;
    uint16_t size;
    uint8_t kind;
} Reference;

typedef enum { FLOW_NEXT, FLOW_CALL, FLOW_BRANCH, FLOW_JUMP, FLOW_COMPUTED, FLOW_END } Flow;

#define NO_TARGET UINT32_MAX

typedef struct {
    uint32_t offset;       /* in the function */
    uint32_t shape_offset; /* in Code.shape */
    uint32_t target;       /* the offset that it points at within the function, or NO_TARGET */
    uint8_t length;
    uint8_t flow;
} Instruction;

/* A run of no-operation instructions. */
typedef struct {
    uint32_t before; /* the instruction that follows it */
    uint32_t length;
    uint32_t count;
    bool aligns; /* it looks like an assembler's padding */
} Padding;

typedef struct {
    const Function *function;
    GArray *instructions; /* without the padding */
    GByteArray *shape;    /* their bytes with addresses blanked, and inner targets as positions */
    GArray *references;   /* what was blanked, in order */
    GArray *paddings;
    FormCache *forms; /* borrowed */
    bool undecoded;   /* some bytes were no known instruction */
} Code;

/* Shares its Binary's FormCache, and so is for one thread at a time. */
Code *code_new(const Function *function);
/* For code_decode() to fill again and again. */
Code *code_new_empty(FormCache *forms);
void code_decode(Code *code, const Function *function);
void code_free(Code *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Code, code_free)

static inline Instruction *code_at(const Code *code, guint index)
{
    return &g_array_index(code->instructions, Instruction, index);
}

enum { POSITION_STEP = 16 };

/* Where an offset lies, whatever the padding: POSITION_STEP for each instruction before it,
 * and one for each byte into its own. */
uint32_t code_position(const Code *code, uint64_t offset);

/* The part of some bytes that is left without the filler before and after. */
Span code_without_filler(Arch arch, const uint8_t *bytes, uint64_t size);

/* Where a branch really goes: through a PLT stub, to the function or import behind it. */
uint64_t code_follow_stub(const Binary *binary, uint64_t address);

/* For the decoders. An instruction with a `target` gets four more bytes of shape for it. */
void code_add(Code *code, Instruction instruction, const uint8_t *shape, guint shape_size);
void code_add_padding(Code *code, guint length);
/* Belongs to the instruction that is added next. */
void code_add_reference(Code *code, ReferenceKind kind, uint64_t target, guint size);

/* How exceptions that pass through the function are handled: a hash of all that stays when it
 * moves, or 0 if it has no handlers. Appends the rest, such as the types caught, to `references`,
 * and the addresses of the pointers that lead to those to `slots`. */
uint64_t code_handlers(const Code *code, GArray *references, GHashTable *slots, bool *unreadable);

FormCache *x86_cache_new(void);
void x86_decode(Code *code);
/* The length of the filler instruction there, or minus that of another. */
int x86_filler_length(const uint8_t *bytes, uint64_t size);
/* The GOT slot that a stub jumps through, or 0. */
uint64_t x86_stub_slot(const Binary *binary, uint64_t address);

/* Whether the address that an instruction makes is next used in a comparison. */
bool x86_only_compared(const Code *code, guint index);
/* How far before that address a second one is at once derived from it, or 0. */
uint64_t x86_step_back(const Code *code, guint index);
/* The constant that is added to that address at its first use, as in a loop from 1; or 0. */
uint64_t x86_first_index(const Code *code, guint index);

void aarch64_decode(Code *code);
int aarch64_filler_length(const uint8_t *bytes, uint64_t size);
uint64_t aarch64_stub_slot(const Binary *binary, uint64_t address);
