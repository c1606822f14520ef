/* Divides the code sections into functions, so that no instruction is left out. */
#include "binary/code.h"
#include "binary/load.h"

/* Larger functions are cut, which keeps offsets within 32 bits. */
enum { LARGEST_FUNCTION = 1 << 26 };

static void add_function(Binary *binary, const Section *section, uint64_t address, uint64_t end)
{
    for (; address < end; address += LARGEST_FUNCTION) {
        guint count;
        const Symbol *symbol = image_symbols_at(binary, address, &count);
        Function function = {
            .symbol = symbol ? symbol->name : NULL,
            .file = symbol ? symbol->file : NULL,
            .address = address,
            .size = MIN(end - address, LARGEST_FUNCTION),
            .code = section->data + (address - section->address),
        };
        g_array_append_val(binary->functions, function);
    }
}

/* Where functions start in a stretch of code: at constructors and destructors, at the targets of
 * calls, and at those of jumps that leave one of these. */
static GArray *find_cuts(const Function *stretch)
{
    const Binary *binary = stretch->binary;
    GArray *cuts = g_array_new(false, false, sizeof(uint64_t));
    static const char *const lists[] = {".init_array", ".fini_array"};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        const Section *list = image_section_named(binary, lists[i]);
        for (uint64_t at = 0; list && at < list->size; at += 8) {
            const Pointer *entry = image_pointer_in(binary, list->address + at, 1);
            if (entry && entry->target - stretch->address < stretch->size)
                g_array_append_val(cuts, entry->target);
        }
    }
    g_autoptr(Code) code = code_new(stretch);
    for (guint i = 0; i < code->instructions->len; i++)
        if (code_at(code, i)->flow == FLOW_CALL && code_at(code, i)->target != NO_TARGET)
            g_array_append_val(cuts, ((uint64_t){stretch->address + code_at(code, i)->target}));
    g_array_sort(cuts, by_address);
    g_autoptr(GArray) called = g_array_copy(cuts);
    for (guint i = 0; i < code->instructions->len; i++) {
        const Instruction *jump = code_at(code, i);
        uint64_t target = stretch->address + jump->target;
        if (jump->flow == FLOW_JUMP && jump->target != NO_TARGET &&
            count_up_to(called, target) != count_up_to(called, stretch->address + jump->offset))
            g_array_append_val(cuts, target);
    }
    g_array_append_val(cuts, ((uint64_t){stretch->address + stretch->size}));
    g_array_sort(cuts, by_address);
    return cuts;
}

static void add_trimmed(Binary *binary, const Section *section, uint64_t address, uint64_t end)
{
    guint labels;
    Span used = code_without_filler(binary->arch, section->data + (address - section->address),
                                    end - address);
    if (used.size)
        add_function(binary, section,
                     image_symbols_at(binary, address, &labels) ? address : address + used.address,
                     address + used.address + used.size);
}

/* Start-up code, and C compiled without unwind tables, once it is stripped. */
static void add_unlabelled(Binary *binary, const Section *section, uint64_t address, uint64_t end)
{
    const uint8_t *code = section->data + (address - section->address);
    Span used = code_without_filler(binary->arch, code, end - address);
    if (!used.size)
        return;
    g_autoptr(GArray) cuts = find_cuts(
        &(Function){binary, .address = address + used.address, used.size, code + used.address});
    for (guint i = 0; i < cuts->len; address = g_array_index(cuts, uint64_t, i++))
        add_trimmed(binary, section, address, g_array_index(cuts, uint64_t, i));
}

/* Code that no symbol or unwind entry measures: each label in it starts a function. */
static void add_unmeasured(Binary *binary, const Section *section, uint64_t address, uint64_t end)
{
    while (address < end) {
        guint next = count_up_to(binary->symbols, address);
        uint64_t stop = end;
        if (next < binary->symbols->len)
            stop = MIN(end, g_array_index(binary->symbols, Symbol, next).address);
        if (binary->has_symbols || stop - address > LARGEST_FUNCTION)
            add_trimmed(binary, section, address, stop);
        else
            add_unlabelled(binary, section, address, stop);
        address = stop;
    }
}

/* In assembly, an unwind entry may start before the padding that aligns its function. */
static Span frame_span(const Binary *binary, const Frame *frame)
{
    enum { ALIGNMENT = 16 };
    uint64_t padding = -frame->address % ALIGNMENT;
    const uint8_t *bytes = image_bytes(binary, frame->address, padding);
    if (!bytes || padding >= frame->size || frame->exception_table ||
        code_without_filler(binary->arch, bytes, padding).size)
        padding = 0;
    return (Span){frame->address + padding, frame->size - padding};
}

static GArray *measured_spans(const Loader *loader)
{
    const Binary *binary = loader->binary;
    GArray *spans = g_array_new(false, false, sizeof(Span));
    for (guint i = 0; i < binary->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(binary->symbols, Symbol, i);
        Span span = {symbol->address, symbol->size};
        if (symbol->size)
            g_array_append_val(spans, span);
    }
    for (guint i = 0; i < binary->frames->len; i++) {
        const Frame *frame = &g_array_index(binary->frames, Frame, i);
        Span span = frame_span(binary, frame);
        /* A signal trampoline's entry starts a byte early, so look at its last byte too. */
        if (!image_symbol_around(binary, frame->address) &&
            !image_symbol_around(binary, frame->address + frame->size - 1))
            g_array_append_val(spans, span);
    }
    g_array_sort(spans, by_address); /* stable, so the longest of a symbol's aliases stays first */
    return spans;
}

static void divide_section(Binary *binary, const Section *section, const GArray *spans)
{
    uint64_t done = section->address, end = section->address + section->size;
    for (guint i = done ? count_up_to(spans, done - 1) : 0; i < spans->len; i++) {
        const Span *span = &g_array_index(spans, Span, i);
        if (span->address >= end)
            break;
        if (span->address < done)
            continue; /* an alias, or another entry to the same code */
        add_unmeasured(binary, section, done, span->address);
        done = span->address + MIN(span->size, end - span->address);
        add_function(binary, section, span->address, done);
    }
    add_unmeasured(binary, section, done, end);
}

void load_functions(Loader *loader)
{
    Binary *binary = loader->binary;
    g_autoptr(GArray) spans = measured_spans(loader);
    for (guint i = 0; i < binary->sections->len; i++) {
        const Section *section = &g_array_index(binary->sections, Section, i);
        if (section->kind == SECTION_CODE)
            divide_section(binary, section, spans);
    }
}
