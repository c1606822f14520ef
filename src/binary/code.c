#include "binary/code.h"

Code *code_new_empty(FormCache *forms)
{
    Code *code = g_new0(Code, 1);
    code->instructions = g_array_new(false, false, sizeof(Instruction));
    code->shape = g_byte_array_new();
    code->references = g_array_new(false, false, sizeof(Reference));
    code->paddings = g_array_new(false, false, sizeof(Padding));
    code->forms = forms;
    return code;
}

Code *code_new(const Function *function)
{
    Binary *binary = function->binary;
    if (!binary->forms)
        binary->forms = x86_cache_new();
    Code *code = code_new_empty(binary->forms);
    code_decode(code, function);
    /* Decoding reserves room for the worst case. */
    g_autoptr(GArray) roomy = code->instructions;
    code->instructions = g_array_sized_new(false, false, sizeof(Instruction), roomy->len);
    g_array_append_vals(code->instructions, roomy->data, roomy->len);
    return code;
}

void code_free(Code *code)
{
    if (!code)
        return;
    g_array_unref(code->instructions);
    g_byte_array_unref(code->shape);
    g_array_unref(code->references);
    g_array_unref(code->paddings);
    g_free(code);
}

void code_add(Code *code, Instruction instruction, const uint8_t *shape, guint shape_size)
{
    instruction.shape_offset = code->shape->len;
    *code_at(code, code->instructions->len++) = instruction;
    if (instruction.target != NO_TARGET)
        code->shape->len += sizeof(uint32_t);
    memcpy(code->shape->data + code->shape->len, shape, shape_size);
    code->shape->len += shape_size;
}

void code_add_padding(Code *code, guint length)
{
    GArray *paddings = code->paddings;
    guint before = code->instructions->len;
    if (!paddings->len || g_array_index(paddings, Padding, paddings->len - 1).before != before)
        g_array_append_val(paddings, ((Padding){before}));
    Padding *padding = &g_array_index(paddings, Padding, paddings->len - 1);
    padding->length += length;
    padding->count++;
}

void code_add_reference(Code *code, ReferenceKind kind, uint64_t target, guint size)
{
    if (kind == REFERENCE_BRANCH)
        target = code_follow_stub(code->function->binary, target);
    Reference reference = {target, code->instructions->len, size, kind};
    g_array_append_val(code->references, reference);
}

uint32_t code_position(const Code *code, uint64_t offset)
{
    guint low = 0, high = code->instructions->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (code_at(code, middle)->offset + code_at(code, middle)->length <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == code->instructions->len)
        return low * POSITION_STEP;
    const Instruction *next = code_at(code, low);
    if (next->offset <= offset)
        return low * POSITION_STEP + (offset - next->offset);
    bool amid_padding = offset > (low ? next[-1].offset + next[-1].length : 0U);
    return low * POSITION_STEP + (amid_padding ? POSITION_STEP - 1 : 0);
}

/* A nop that runs is work like any other, unless all that it does is align a branch's target. */
static bool padding_aligns(const Code *code, const Padding *padding, bool before_target)
{
    if (padding->before == code->instructions->len ||
        (padding->before > 0 && code_at(code, padding->before - 1)->flow >= FLOW_JUMP))
        return true;
    uint64_t end = code->function->address + code_at(code, padding->before)->offset;
    uint64_t alignment = end & -end;
    bool single_bytes = padding->count > 1 && padding->count == padding->length;
    return before_target && alignment >= 4 && padding->length < alignment && !single_bytes;
}

static void resolve_targets(Code *code)
{
    guint count = code->instructions->len;
    g_autofree bool *is_target = code->paddings->len ? g_new0(bool, count + 1) : NULL;
    bool any_may_be = false;
    for (guint i = 0; i < count; i++) {
        const Instruction *instruction = code_at(code, i);
        any_may_be |= instruction->flow == FLOW_COMPUTED;
        if (instruction->target == NO_TARGET)
            continue;
        uint32_t position = code_position(code, instruction->target);
        memcpy(code->shape->data + instruction->shape_offset, &position, sizeof position);
        if (is_target)
            is_target[position / POSITION_STEP] = true;
    }
    for (guint i = 0; is_target && i < code->paddings->len; i++) {
        Padding *padding = &g_array_index(code->paddings, Padding, i);
        /* Compilers also align the block after a branch or a call, for jumps from elsewhere. */
        bool starts_block = padding->before > 0 && code_at(code, padding->before - 1)->flow;
        padding->aligns =
            padding_aligns(code, padding, any_may_be || starts_block || is_target[padding->before]);
    }
}

void code_decode(Code *code, const Function *function)
{
    /* Room for the worst case, a short branch, lets code_add() append without checking. */
    enum { MOST_SHAPE_PER_BYTE = 4 };
    g_array_set_size(code->instructions, function->size + 1);
    g_byte_array_set_size(code->shape, MOST_SHAPE_PER_BYTE * function->size + 1);
    code->function = function;
    code->instructions->len = code->shape->len = code->references->len = code->paddings->len = 0;
    code->undecoded = false;
    if (function->binary->arch == ARCH_X86_64)
        x86_decode(code);
    else
        aarch64_decode(code);
    resolve_targets(code);
}

Span code_without_filler(Arch arch, const uint8_t *bytes, uint64_t size)
{
    Span used = {0};
    for (uint64_t at = 0; at < size;) {
        int length = arch == ARCH_X86_64 ? x86_filler_length(bytes + at, size - at)
                                         : aarch64_filler_length(bytes + at, size - at);
        if (length < 0 && !used.size)
            used.address = at;
        at += ABS(length);
        if (length < 0)
            used.size = at - used.address;
    }
    return used;
}

uint64_t code_follow_stub(const Binary *binary, uint64_t address)
{
    const Section *section = image_section_at(binary, address);
    if (!section || section->kind != SECTION_STUBS)
        return address;
    uint64_t slot = binary->arch == ARCH_X86_64 ? x86_stub_slot(binary, address)
                                                : aarch64_stub_slot(binary, address);
    const Pointer *pointer = image_pointer_in(binary, slot, 1);
    return pointer ? pointer->target : address;
}
