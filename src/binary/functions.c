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

/* Code that no symbol or unwind entry measures: each label in it starts a function. */
static void add_unmeasured(Binary *binary, const Section *section, uint64_t address, uint64_t end)
{
    while (address < end) {
        guint next = count_up_to(binary->symbols, address);
        uint64_t stop = end;
        if (next < binary->symbols->len)
            stop = MIN(end, g_array_index(binary->symbols, Symbol, next).address);
        const uint8_t *code = section->data + (address - section->address);
        Span used = code_without_filler(binary->arch, code, stop - address);
        bool labelled =
            next > 0 && g_array_index(binary->symbols, Symbol, next - 1).address == address;
        if (used.size)
            add_function(binary, section, labelled ? address : address + used.address,
                         address + used.address + used.size);
        address = stop;
    }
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
        /* A signal trampoline's entry starts a byte early, so look at its last byte too. */
        if (!image_symbol_around(binary, frame->address) &&
            !image_symbol_around(binary, frame->address + frame->size - 1))
            g_array_append_val(spans, ((Span){frame->address, frame->size}));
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
