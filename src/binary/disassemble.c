#include "binary/disassemble.h"

#include "binary/names.h"
#include "binary/x86.h"
#include <capstone.h>
#include <inttypes.h>

enum { LONGEST_QUOTE = 32 };

static char *name_and_offset(const char *symbol, int64_t offset)
{
    g_autofree char *name = symbol_display_name(symbol, false);
    if (!offset)
        return g_steal_pointer(&name);
    return g_strdup_printf("%s%c%#" PRIx64, name, offset < 0 ? '-' : '+', (uint64_t)ABS(offset));
}

static char *quote(const char *text, size_t length)
{
    g_autofree char *start = g_strndup(text, MIN(length, LONGEST_QUOTE));
    g_autofree char *escaped = g_strescape(start, NULL);
    return g_strdup_printf("\"%s%s\"", escaped, length > LONGEST_QUOTE ? "..." : "");
}

/* A loaded constant, as one little-endian number. */
static char *constant_value(const uint8_t *bytes, guint size)
{
    GString *text = g_string_new("=0x");
    while (size-- > 0)
        g_string_append_printf(text, "%02x", bytes[size]);
    return g_string_free(text, false);
}

static char *describe(const Binary *binary, uint64_t address, guint size, bool follow)
{
    int64_t offset;
    size_t length;
    const char *text;
    address = code_follow_stub(binary, address);
    const Section *section = image_section_at(binary, address);
    const Function *function = binary_function_at(binary, address);
    const Symbol *symbol = image_symbol_around(binary, address);
    const Pointer *pointer = image_pointer_in(binary, address, 1);
    if (function && (binary->is_raw || !function->symbol))
        return name_and_offset(function_name(function), (int64_t)(address - function->address));
    if (symbol || (symbol = image_symbols_at(binary, address, &(guint){0})))
        return name_and_offset(symbol->name, (int64_t)(address - symbol->address));
    if ((text = image_import_at(binary, address, &offset)))
        return name_and_offset(text, offset);
    if (address_is_tls(address))
        return name_and_offset("tls", (int64_t)(address - TLS_BASE));
    if (!section)
        return NULL;
    if (section->kind == SECTION_GOT && pointer && follow) {
        g_autofree char *name = describe(binary, pointer->target, 0, false);
        return g_strconcat(name ? name : "", "@got", NULL);
    }
    if (section->kind == SECTION_CONSTANT && size && size <= 16 &&
        image_bytes(binary, address, size))
        return constant_value(image_bytes(binary, address, size), size);
    if (!pointer && (text = image_text(binary, address, &length)) && length > 0)
        return quote(text, length);
    return g_strdup_printf("%s+%#" PRIx64, section->name, address - section->address);
}

/* What stands for the address in an instruction, or NULL to leave its number. */
static char *target_text(const Code *code, const Instruction *instruction,
                         const Reference *reference)
{
    if (instruction->target != NO_TARGET)
        return g_strdup_printf("+%x", instruction->target);
    if (!reference || reference->kind == REFERENCE_MAYBE_TLS ||
        reference->kind == REFERENCE_DERIVED)
        return NULL;
    if (reference->kind == REFERENCE_PAGE)
        return g_strdup("page");
    const Binary *binary = code->function->binary;
    const Function *around = binary_function_at(binary, reference->target);
    if (reference->kind == REFERENCE_MAYBE_ADDRESS && around &&
        around->address != reference->target)
        return NULL;
    return describe(binary, reference->target, reference->size, true);
}

static char *hexadecimal(const uint8_t *bytes, guint size)
{
    GString *text = g_string_new(".byte");
    for (guint i = 0; i < size; i++)
        g_string_append_printf(text, " 0x%02x", bytes[i]);
    return g_string_free(text, false);
}

/* Puts `name` in the place of the last `number`, or else after the instruction. */
static char *substitute(const char *text, const char *number, const char *name)
{
    const char *found = g_strrstr(text, number);
    if (!found || g_ascii_isalnum(found[strlen(number)]))
        return g_strdup_printf("%s  ; %s", text, name);
    return g_strdup_printf("%.*s%s%s", (int)(found - text), text, name, found + strlen(number));
}

static ZydisFormatter x86_formatter(void)
{
    static const ZydisFormatterProperty unpadded[] = {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                                                      ZYDIS_FORMATTER_PROP_DISP_PADDING,
                                                      ZYDIS_FORMATTER_PROP_IMM_PADDING};
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false);
    for (size_t i = 0; i < G_N_ELEMENTS(unpadded); i++)
        ZydisFormatterSetProperty(&formatter, unpadded[i], (ZyanUPointer)ZYDIS_PADDING_DISABLED);
    return formatter;
}

static char *x86_text(const Function *function, const Instruction *instruction, const char *name,
                      uint64_t target)
{
    ZydisDisassembledInstruction full;
    ZydisFormatter formatter = x86_formatter();
    uint64_t address = function->address + instruction->offset;
    char text[256], number[24];
    if (!x86_decode_operands(function, instruction, &full) ||
        ZYAN_FAILED(ZydisFormatterFormatInstruction(&formatter, &full.info, full.operands,
                                                    full.info.operand_count_visible, text,
                                                    sizeof text, address, NULL)))
        return hexadecimal(function->code + instruction->offset, instruction->length);
    if (!name)
        return g_strdup(text);
    for (const ZydisDecodedOperand *each = full.operands;
         each < full.operands + full.info.operand_count_visible; each++)
        if (each->type != ZYDIS_OPERAND_TYPE_MEMORY || each->mem.base == ZYDIS_REGISTER_RIP)
            ZydisCalcAbsoluteAddress(&full.info, each, address, &target);
    g_snprintf(number, sizeof number, "0x%" PRIx64, target);
    return substitute(text, number, name);
}

static char *aarch64_text(csh capstone, const uint8_t *bytes, guint size, uint64_t address,
                          const char *name)
{
    cs_insn *decoded;
    if (cs_disasm(capstone, bytes, size, address, 1, &decoded) != 1)
        return hexadecimal(bytes, size);
    g_autofree char *text =
        g_strchomp(g_strdup_printf("%s %s", decoded->mnemonic, decoded->op_str));
    cs_free(decoded, 1);
    if (!name)
        return g_steal_pointer(&text);
    const char *last = strrchr(text, '#');
    if (!last && g_str_has_suffix(text, "]"))
        return g_strdup_printf("%.*s, %s]", (int)strlen(text) - 1, text, name);
    g_autofree char *number = last ? g_strndup(last, strcspn(last, "],")) : g_strdup("#");
    return substitute(text, number, name);
}

GPtrArray *code_disassemble(const Code *code)
{
    const Function *function = code->function;
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    csh capstone = 0;
    if (function->binary->arch == ARCH_AARCH64)
        cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &capstone);
    for (guint i = 0, next = 0; i < code->instructions->len; i++) {
        const Instruction *instruction = code_at(code, i);
        const Reference *reference = NULL;
        for (; next < code->references->len &&
               g_array_index(code->references, Reference, next).instruction == i;
             next++)
            reference = reference ? reference : &g_array_index(code->references, Reference, next);
        g_autofree char *name = target_text(code, instruction, reference);
        const uint8_t *bytes = function->code + instruction->offset;
        uint64_t address = function->address + instruction->offset;
        g_ptr_array_add(
            texts, function->binary->arch == ARCH_X86_64
                       ? x86_text(function, instruction, name, reference ? reference->target : 0)
                       : aarch64_text(capstone, bytes, instruction->length, address, name));
    }
    if (capstone)
        cs_close(&capstone);
    return texts;
}
