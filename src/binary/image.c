#include "binary/image.h"

#include "base/cursor.h"
#include "binary/debug.h"

Binary *image_new(const char *path, Arch arch)
{
    Binary *binary = g_new0(Binary, 1);
    binary->path = g_strdup(path);
    binary->arch = arch;
    binary->sections = g_array_new(false, false, sizeof(Section));
    binary->symbols = g_array_new(false, false, sizeof(Symbol));
    binary->pointers = g_array_new(false, false, sizeof(Pointer));
    binary->frames = g_array_new(false, false, sizeof(Frame));
    binary->functions = g_array_new(false, false, sizeof(Function));
    binary->function_order = g_array_new(false, false, sizeof(Span));
    binary->imports = g_ptr_array_new();
    binary->buffers = g_ptr_array_new_with_free_func(g_free);
    binary->strings = g_string_chunk_new(1 << 16);
    binary->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return binary;
}

void binary_free(Binary *binary)
{
    if (!binary)
        return;
    debug_info_free(binary->debug);
    g_array_unref(binary->sections);
    g_array_unref(binary->symbols);
    g_array_unref(binary->pointers);
    g_array_unref(binary->frames);
    g_array_unref(binary->functions);
    g_array_unref(binary->function_order);
    g_ptr_array_unref(binary->imports);
    g_ptr_array_unref(binary->buffers);
    g_string_chunk_free(binary->strings);
    g_hash_table_unref(binary->names);
    g_free(binary->forms);
    g_free(binary->debug_path);
    g_free(binary->path);
    g_free(binary);
}

void image_finish(Binary *binary)
{
    for (guint i = 0; i < binary->functions->len; i++) {
        Function *function = &g_array_index(binary->functions, Function, i);
        function->binary = binary;
        function->index = i;
        Span span = {function->address, function->size, i};
        g_array_append_val(binary->function_order, span);
    }
    g_array_sort(binary->function_order, by_address);
}

int by_address(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

guint count_up_to(const GArray *array, uint64_t address)
{
    size_t stride = g_array_get_element_size((GArray *)array);
    guint low = 0;
    /* Written so that it compiles without a branch to mispredict. */
    for (guint count = array->len; count > 0; count /= 2) {
        bool passed = *(const uint64_t *)(array->data + (low + count / 2) * stride) <= address;
        low += passed * (count - count / 2);
    }
    return low;
}

const Section *image_section_at(const Binary *binary, uint64_t address)
{
    guint count = count_up_to(binary->sections, address);
    if (count == 0)
        return NULL;
    const Section *section = &g_array_index(binary->sections, Section, count - 1);
    return address - section->address < section->size ? section : NULL;
}

const Section *image_section_named(const Binary *binary, const char *name)
{
    for (guint i = 0; i < binary->sections->len; i++)
        if (g_str_equal(g_array_index(binary->sections, Section, i).name, name))
            return &g_array_index(binary->sections, Section, i);
    return NULL;
}

const uint8_t *image_bytes(const Binary *binary, uint64_t address, uint64_t size)
{
    const Section *section = image_section_at(binary, address);
    if (!section || !section->data || size > section->size - (address - section->address))
        return NULL;
    return section->data + (address - section->address);
}

bool image_only_zeros(const Binary *binary, uint64_t address, uint64_t size)
{
    const uint8_t *bytes = image_bytes(binary, address, size);
    for (uint64_t i = 0; bytes && i < size; i++)
        if (bytes[i])
            return false;
    return size == 0 || (bytes && !image_pointer_in(binary, address, size));
}

const char *image_text(const Binary *binary, uint64_t address, size_t *length)
{
    const Section *section = image_section_at(binary, address);
    if (!section || !section->data || section->kind != SECTION_CONSTANT)
        return NULL;
    const char *text = (const char *)section->data + (address - section->address);
    size_t room = section->size - (address - section->address), size = 0;
    while (size < room &&
           ((uint8_t)text[size] >= ' ' || g_ascii_isspace(text[size]) || text[size] == '\033'))
        size++;
    *length = size;
    return size < room && !text[size] && g_utf8_validate_len(text, size, NULL) ? text : NULL;
}

uint64_t image_word(const Binary *binary, uint64_t address)
{
    const uint8_t *bytes = image_bytes(binary, address, 8);
    Cursor cursor = cursor_over(bytes, bytes ? 8 : 0);
    return cursor_u64(&cursor);
}

uint64_t image_table_entry(const Binary *binary, uint64_t table, uint64_t index)
{
    const uint8_t *bytes = image_bytes(binary, table + 4 * index, 4);
    Cursor cursor = cursor_over(bytes, bytes ? 4 : 0);
    int32_t offset = (int32_t)cursor_u32(&cursor);
    return offset ? table + offset : 0;
}

const Symbol *image_symbols_at(const Binary *binary, uint64_t address, guint *count)
{
    guint end = count_up_to(binary->symbols, address), first = end;
    while (first > 0 && g_array_index(binary->symbols, Symbol, first - 1).address == address)
        first--;
    *count = end - first;
    return *count ? &g_array_index(binary->symbols, Symbol, first) : NULL;
}

const Symbol *image_symbol_around(const Binary *binary, uint64_t address)
{
    enum { NESTED_SYMBOLS = 8 };
    guint end = count_up_to(binary->symbols, address), count = 0;
    for (guint i = end; i > 0 && i + NESTED_SYMBOLS > end; i--) {
        const Symbol *symbol = &g_array_index(binary->symbols, Symbol, i - 1);
        if (i > 1 && symbol[-1].address == symbol->address)
            symbol = image_symbols_at(binary, symbol->address, &count);
        if (address - symbol->address < symbol->size)
            return symbol;
    }
    return NULL;
}

const Pointer *image_pointer_in(const Binary *binary, uint64_t address, uint64_t size)
{
    guint index = address ? count_up_to(binary->pointers, address - 1) : 0;
    if (index == binary->pointers->len)
        return NULL;
    const Pointer *pointer = &g_array_index(binary->pointers, Pointer, index);
    return pointer->address - address < size ? pointer : NULL;
}

const Frame *function_frames(const Function *function, guint *count)
{
    const GArray *frames = function->binary->frames;
    guint first = function->address ? count_up_to(frames, function->address - 1) : 0, end = first;
    while (end < frames->len &&
           g_array_index(frames, Frame, end).address - function->address < function->size)
        end++;
    *count = end - first;
    return *count ? &g_array_index(frames, Frame, first) : NULL;
}

uint64_t image_add_import(Binary *binary, const char *name)
{
    g_ptr_array_add(binary->imports, g_string_chunk_insert(binary->strings, name));
    return IMPORT_BASE + binary->imports->len * IMPORT_SPACING - IMPORT_SPACING / 2;
}

const char *image_import_at(const Binary *binary, uint64_t address, int64_t *offset)
{
    uint64_t index = (address - IMPORT_BASE) / IMPORT_SPACING;
    if (index >= binary->imports->len)
        return NULL;
    *offset = (int64_t)(address % IMPORT_SPACING - IMPORT_SPACING / 2);
    return binary->imports->pdata[index];
}
