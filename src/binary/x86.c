/* Finds the addresses in x86-64 instructions. */
#include "binary/x86.h"

enum {
    /* Linkers put no address below this, and thread-local variables seldom reach it. */
    SMALL_NUMBER = 1 << 20,
};

typedef struct {
    Code *code;
    const Binary *binary;
    bool uses_tls, blanks_tls;

    /* The instruction in hand. Its shape is a tag for each blanked field, then its bytes. */
    const uint8_t *bytes;
    Form form;
    Instruction instruction;
    uint64_t address;
    uint8_t shape[1 + ZYDIS_MAX_INSTRUCTION_LENGTH];
} Decoding;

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

static void blank(Decoding *d, Field field, guint tag)
{
    memset(d->shape + 1 + field.offset, 0, field.size);
    d->shape[0] = d->shape[0] * 6 + tag;
}

enum { TAG_INNER = 1, TAG_OUTER, TAG_GOT, TAG_TLS, TAG_NUMBER };

/* An address relative to the next instruction. */
static void take_relative(Decoding *d, Field field, bool is_branch)
{
    int64_t value = x86_field_value(d->bytes, field);
    const Function *function = d->code->function;
    uint64_t next = d->address + d->form.length, target = next + value;
    const Pointer *pending = NULL;
    if (d->binary->is_object &&
        (pending = image_pointer_in(d->binary, d->address + field.offset, 1)))
        target = pending->target + (next - pending->address);

    if (pending && pending->kind != POINTER_DIRECT) {
        blank(d, field, pending->kind == POINTER_TLS ? TAG_TLS : TAG_GOT);
        code_add_reference(d->code, REFERENCE_ADDRESS, target, 0);
        return;
    }
    if (target - function->address < function->size) {
        blank(d, field, TAG_INNER);
        d->instruction.target = target - function->address;
        return;
    }
    blank(d, field, TAG_OUTER);
    if (is_branch) {
        code_add_reference(d->code, REFERENCE_BRANCH, target, 0);
    } else if (d->form.mnemonic == ZYDIS_MNEMONIC_LEA) {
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
static void take_number(Decoding *d, Field field, bool is_displacement)
{
    int64_t value = x86_field_value(d->bytes, field);
    const Binary *binary = d->binary;
    if (binary->is_object) {
        const Pointer *pending = image_pointer_in(binary, d->address + field.offset, 1);
        if (pending) {
            blank(d, field, pending->kind == POINTER_TLS ? TAG_TLS : TAG_OUTER);
            code_add_reference(d->code, REFERENCE_ADDRESS, pending->target, 0);
        }
        return;
    }
    if (!is_displacement && !can_hold_address(d->form.mnemonic))
        return;
    bool small = value > -SMALL_NUMBER && value < SMALL_NUMBER;
    if (is_displacement && binary->tls_shift && d->form.has_fs_prefix) {
        d->uses_tls |= value <= 0;
        if (value < 0 && value >= -binary->tls_shift) {
            blank(d, field, TAG_TLS);
            code_add_reference(d->code, REFERENCE_ADDRESS, TLS_BASE + value + binary->tls_shift, 0);
        }
    } else if (small && d->blanks_tls) {
        blank(d, field, TAG_NUMBER);
        code_add_reference(d->code, REFERENCE_MAYBE_TLS, value, 0);
    } else if ((binary->is_fixed && value >= SMALL_NUMBER) || (binary->is_raw && field.size == 8)) {
        blank(d, field, TAG_NUMBER);
        code_add_reference(d->code, REFERENCE_MAYBE_ADDRESS, value, 0);
    }
}

/* Short and near forms of a branch get one shape, since padding decides between them. */
static guint shape_branch(Decoding *d)
{
    guint prefixes = d->form.prefixes;
    d->shape[1 + prefixes] = d->form.mnemonic & 0xff;
    d->shape[2 + prefixes] = d->form.mnemonic >> 8;
    d->shape[0] |= 0x80;
    return 3 + prefixes;
}

static void add_instruction(Decoding *d)
{
    const Form *form = &d->form;
    guint size = 1 + form->length;
    d->instruction.length = form->length;
    d->instruction.flow = form->flow;
    memcpy(d->shape + 1, d->bytes, form->length);

    if (form->displacement.is_relative)
        take_relative(d, form->displacement, false);
    else if (form->displacement.size >= 4)
        take_number(d, form->displacement, true);
    else
        d->uses_tls |= form->has_fs_prefix;

    if (form->immediate.is_relative) {
        take_relative(d, form->immediate, true);
        size = shape_branch(d);
    } else if (form->immediate.size >= 4) {
        take_number(d, form->immediate, false);
    }
    code_add(d->code, d->instruction, d->shape, size);
}

static void decode_all(Decoding *d)
{
    enum { TAG_UNDECODED = 0x7f };
    const Function *function = d->code->function;
    for (uint32_t offset = 0; offset < function->size; offset += d->form.length) {
        d->instruction = (Instruction){offset, .target = NO_TARGET, .length = 1};
        d->address = function->address + offset;
        d->bytes = function->code + offset;
        d->shape[0] = 0;
        if (!x86_form(d->code->forms, d->bytes, function->size - offset, &d->form)) {
            d->form.length = 1;
            d->code->undecoded = true;
            code_add(d->code, d->instruction, (uint8_t[]){TAG_UNDECODED, d->bytes[0]}, 2);
        } else if (d->form.is_nop) {
            code_add_padding(d->code, d->form.length);
        } else {
            add_instruction(d);
        }
    }
}

void x86_decode(Code *code)
{
    Decoding d = {code, code->function->binary};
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
    Form form;
    if (bytes[0] == INT3 || bytes[0] == 0)
        return 1;
    if (!x86_form(NULL, bytes, size, &form)) /* an unwind entry may start inside a nop */
        return size >= 2 && size < 8 && bytes[0] == 0x0f && bytes[1] == 0x1f ? (int)size : -1;
    return form.is_nop ? form.length : -form.length;
}

uint64_t x86_stub_slot(const Binary *binary, uint64_t address)
{
    enum { LONGEST_STUB = 16 };
    Form form;
    const Section *section = image_section_at(binary, address);
    for (uint64_t at = address - section->address, end = MIN(at + LONGEST_STUB, section->size);
         at < end && x86_form(NULL, section->data + at, section->size - at, &form);
         at += form.length) {
        if (form.flow == FLOW_COMPUTED && form.displacement.is_relative)
            return section->address + at + form.length +
                   x86_field_value(section->data + at, form.displacement);
        if (form.flow)
            break;
    }
    return 0;
}
