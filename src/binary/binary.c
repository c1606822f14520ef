/* Finding and naming a Binary's functions. */
#include "binary/image.h"
#include "binary/names.h"

#include <inttypes.h>

Binary *binary_from_code(const char *name, Arch arch, const RawCode *codes, guint count)
{
    Binary *binary = image_new(name, arch);
    binary->is_raw = binary->has_symbols = true;
    for (guint i = 0; i < count; i++) {
        Function function = {
            .symbol = g_string_chunk_insert(binary->strings, codes[i].name),
            .address = codes[i].address,
            .size = codes[i].code ? codes[i].size : 0,
        };
        function.code = g_memdup2(codes[i].code, function.size);
        g_ptr_array_add(binary->buffers, (void *)function.code);
        g_array_append_val(binary->functions, function);
    }
    image_finish(binary);
    return binary;
}

Arch binary_arch(const Binary *binary)
{
    return binary->arch;
}

const char *arch_name(Arch arch)
{
    return arch == ARCH_X86_64 ? "x86-64" : "AArch64";
}

bool binary_has_symbols(const Binary *binary)
{
    return binary->has_symbols;
}

const Function *binary_function(const Binary *binary, guint index)
{
    return &g_array_index(binary->functions, Function, index);
}

const Function *binary_function_at(const Binary *binary, uint64_t address)
{
    guint count = count_up_to(binary->function_order, address);
    if (count == 0)
        return NULL;
    const Span *span = &g_array_index(binary->function_order, Span, count - 1);
    return address - span->address < span->size ? binary_function(binary, span->index) : NULL;
}

uint64_t function_shown_address(const Function *function)
{
    const Binary *binary = function->binary;
    const Section *section = binary->is_object ? image_section_at(binary, function->address) : NULL;
    return function->address - (section ? section->address : 0);
}

const char *function_name(const Function *function)
{
    Binary *binary = function->binary;
    if (binary->is_raw)
        return function->symbol;
    char *name = g_hash_table_lookup(binary->names, function);
    if (!name) {
        name = function->symbol ? symbol_display_name(function->symbol, true)
                                : g_strdup_printf("sub_%" PRIx64, function->address);
        g_hash_table_insert(binary->names, (void *)function, name);
    }
    return name;
}

char *function_brief_name(const Function *function)
{
    enum { LONGEST = 64 };
    const char *name = function_name(function);
    if (strlen(name) <= LONGEST || function->binary->is_raw)
        return g_strdup(name);
    g_autofree char *plain = symbol_display_name(function->symbol, false);
    return strlen(plain) <= LONGEST ? g_steal_pointer(&plain) : name_without_arguments(plain);
}

typedef bool NameTest(const Function *function, const char *name);

static bool has_symbol(const Function *function, const char *name)
{
    guint count;
    const Symbol *aliases = image_symbols_at(function->binary, function->address, &count);
    for (guint i = 0; i < count; i++)
        if (g_str_equal(aliases[i].name, name))
            return true;
    return g_strcmp0(function->symbol, name) == 0;
}

static bool has_address(const Function *function, const char *name)
{
    guint64 address;
    return g_str_has_prefix(name, "0x") &&
           g_ascii_string_to_unsigned(name + 2, 16, 0, G_MAXUINT64, &address, NULL) &&
           address - function_shown_address(function) < function->size;
}

static bool has_name(const Function *function, const char *name)
{
    size_t length = function->file ? strlen(function->file) : 0;
    if (length && strncmp(name, function->file, length) == 0 && name[length] == ':')
        name += length + 1;
    return g_str_equal(function_name(function), name);
}

static bool has_short_name(const Function *function, const char *name)
{
    if (!function->symbol)
        return false;
    g_autofree char *plain = symbol_display_name(function->symbol, false);
    char *tier = function->binary->is_raw ? g_strrstr(plain, " [") : NULL;
    if (tier)
        *tier = '\0';
    g_autofree char *tail = g_strconcat("::", name, NULL);
    return g_str_equal(plain, name) || g_str_has_suffix(plain, tail);
}

static bool has_brief_name(const Function *function, const char *name)
{
    g_autofree char *brief = function_brief_name(function);
    return g_str_equal(brief, name);
}

GPtrArray *binary_functions_named(Binary *binary, const char *name)
{
    static NameTest *const tests[] = {has_symbol, has_address, has_name, has_short_name,
                                      has_brief_name};
    GPtrArray *found = g_ptr_array_new();
    for (size_t test = 0; test < G_N_ELEMENTS(tests) && found->len == 0; test++)
        for (guint i = 0; i < binary->functions->len; i++)
            if (tests[test](binary_function(binary, i), name))
                g_ptr_array_add(found, (void *)binary_function(binary, i));
    return found;
}

static char *list_functions(const GPtrArray *functions)
{
    enum { MOST_LISTED = 12 };
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(functions->len, MOST_LISTED); i++) {
        const Function *function = functions->pdata[i];
        g_string_append_printf(list, "\n  0x%" PRIx64 "  %s%s%s", function_shown_address(function),
                               function->file ? function->file : "", function->file ? ":" : "",
                               function_name(function));
    }
    return g_string_free(list, false);
}

const Function *binary_find_function(Binary *binary, const char *name, GError **error)
{
    g_autoptr(GPtrArray) found = binary_functions_named(binary, name);
    if (found->len == 1)
        return found->pdata[0];
    if (found->len > 1) {
        g_autofree char *list = list_functions(found);
        (void)fail(error, "%u functions of %s are called '%s'; give an address or a full name:%s",
                   found->len, binary->path, name, list);
        return NULL;
    }
    for (guint i = 0; i < binary->functions->len; i++)
        if (strcasestr(function_name(binary_function(binary, i)), name))
            g_ptr_array_add(found, (void *)binary_function(binary, i));
    g_autofree char *similar = list_functions(found);
    const char *hint = binary->has_symbols ? "; it may have been inlined" : "; it is stripped";
    (void)fail(error, "%s has no function '%s'%s%s", binary->path, name,
               found->len ? ". Similar names:" : hint, similar);
    return NULL;
}
