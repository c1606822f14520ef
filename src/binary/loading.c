/* What a file tells the dynamic loader: libraries, flags, symbol versions, exports and where to
 * start. System V gABI, "Dynamic Section", and Linux Standard Base, "Symbol Versioning". */
#include "binary/data.h"

#include "base/cursor.h"
#include "binary/names.h"
#include <inttypes.h>

static Cursor section_from(const Binary *binary, const char *name, uint64_t offset)
{
    const Section *section = image_section_named(binary, name);
    return section && section->data && offset < section->size
               ? cursor_over(section->data + offset, section->size - offset)
               : (Cursor){0};
}

static bool read_record(Cursor *cursor, void *record, size_t size)
{
    const void *bytes = cursor_left(cursor) ? cursor_bytes(cursor, size) : NULL;
    return bytes && memcpy(record, bytes, size);
}

static const char *string_in(const Binary *binary, const char *section, uint64_t offset)
{
    Cursor cursor = section_from(binary, section, offset);
    return cursor_left(&cursor) ? cursor_string(&cursor) : "";
}

static GArray *dynamic_values(const Binary *binary, Elf64_Sxword tag)
{
    GArray *values = g_array_new(false, false, sizeof(uint64_t));
    Cursor cursor = section_from(binary, ".dynamic", 0);
    for (Elf64_Dyn entry; read_record(&cursor, &entry, sizeof entry) && entry.d_tag != DT_NULL;)
        if (entry.d_tag == tag)
            g_array_append_val(values, entry.d_un.d_val);
    return values;
}

static char *dynamic_text(const Binary *binary, Elf64_Sxword tag)
{
    g_autoptr(GArray) values = dynamic_values(binary, tag);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < values->len; i++) {
        uint64_t value = g_array_index(values, uint64_t, i);
        g_string_append(text, i ? " " : "");
        if (tag == DT_FLAGS || tag == DT_FLAGS_1)
            g_string_append_printf(text, "%#" PRIx64, value);
        else
            g_string_append(text, string_in(binary, ".dynstr", value));
    }
    return g_string_free(text, false);
}

static void compare_texts(DataSearch *search, DifferenceKind kind, const char *name,
                          const char *before, const char *after)
{
    if (g_str_equal(before, after))
        return;
    Difference *difference = search_report(search, kind, name);
    difference->values[0] = g_utf8_make_valid(before, -1);
    difference->values[1] = g_utf8_make_valid(after, -1);
}

static void compare_settings(DataSearch *search, const Binary *before, const Binary *after)
{
    static const struct {
        const char *name;
        Elf64_Sxword tag;
        DifferenceKind kind;
    } settings[] = {
        {"NEEDED", DT_NEEDED, DIFFERENCE_LOADING},
        {"SONAME", DT_SONAME, DIFFERENCE_LOADING},
        {"FLAGS", DT_FLAGS, DIFFERENCE_LOADING},
        {"FLAGS_1", DT_FLAGS_1, DIFFERENCE_LOADING},
        {"RUNPATH", DT_RUNPATH, DIFFERENCE_SEARCH_PATH},
        {"RPATH", DT_RPATH, DIFFERENCE_SEARCH_PATH},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *old = dynamic_text(before, settings[i].tag);
        g_autofree char *new = dynamic_text(after, settings[i].tag);
        compare_texts(search, settings[i].kind, settings[i].name, old, new);
    }
    compare_texts(search, DIFFERENCE_LOADING, "INTERP", string_in(before, ".interp", 0),
                  string_in(after, ".interp", 0));
}

static uint64_t dynamic_address(const Binary *binary, Elf64_Sxword tag)
{
    g_autoptr(GArray) values = dynamic_values(binary, tag);
    return values->len ? g_array_index(values, uint64_t, 0) : 0;
}

static void claim_starts(DataSearch *search, const Binary *before, const Binary *after)
{
    search_claim(search, DIFFERENCE_LOADING, "ENTRY", before->entry, after->entry);
    search_claim(search, DIFFERENCE_LOADING, "INIT", dynamic_address(before, DT_INIT),
                 dynamic_address(after, DT_INIT));
    search_claim(search, DIFFERENCE_LOADING, "FINI", dynamic_address(before, DT_FINI),
                 dynamic_address(after, DT_FINI));
}

/* The names of the versions that the file needs, by their index. */
static GHashTable *needed_versions(const Binary *binary)
{
    GHashTable *names = g_hash_table_new(NULL, NULL);
    Cursor cursor = section_from(binary, ".gnu.version_r", 0);
    Elf64_Verneed library = {.vn_next = 1};
    for (uint64_t at = 0; library.vn_next && read_record(&cursor, &library, sizeof library);
         cursor = section_from(binary, ".gnu.version_r", at += library.vn_next)) {
        Elf64_Vernaux version = {.vna_next = library.vn_aux};
        for (uint64_t place = at, i = 0; i < library.vn_cnt && version.vna_next; i++) {
            cursor = section_from(binary, ".gnu.version_r", place += version.vna_next);
            if (!read_record(&cursor, &version, sizeof version))
                break;
            g_hash_table_insert(names, GUINT_TO_POINTER(version.vna_other),
                                (char *)string_in(binary, ".dynstr", version.vna_name));
        }
    }
    return names;
}

typedef struct {
    GTree *imports; /* a name to its version */
    GTree *exports; /* a name to its address */
} Interface;

static Interface interface_of(const Binary *binary, bool with_exports)
{
    enum { NOT_THE_DEFAULT = 0x8000 };
    Interface interface = {g_tree_new((GCompareFunc)strcmp), g_tree_new((GCompareFunc)strcmp)};
    g_autoptr(GHashTable) needed = needed_versions(binary);
    Cursor symbols = section_from(binary, ".dynsym", 0);
    Cursor versions = section_from(binary, ".gnu.version", 0);
    for (Elf64_Sym symbol; read_record(&symbols, &symbol, sizeof symbol);) {
        guint index = cursor_u16(&versions);
        char *version = g_hash_table_lookup(needed, GUINT_TO_POINTER(index & ~NOT_THE_DEFAULT));
        bool exported = with_exports && symbol.st_shndx != SHN_UNDEF &&
                        symbol.st_shndx != SHN_ABS && index < NOT_THE_DEFAULT &&
                        ELF64_ST_BIND(symbol.st_info) != STB_LOCAL;
        uint64_t base = ELF64_ST_TYPE(symbol.st_info) == STT_TLS ? TLS_BASE : 0;
        if (version || exported)
            g_tree_insert(version ? interface.imports : interface.exports,
                          (char *)string_in(binary, ".dynstr", symbol.st_name),
                          version ? version : GSIZE_TO_POINTER(base + symbol.st_value));
    }
    for (guint i = 0; with_exports && binary->is_object && i < binary->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(binary->symbols, Symbol, i);
        if (!symbol->is_local)
            g_tree_insert(interface.exports, (char *)symbol->name,
                          GSIZE_TO_POINTER(symbol->address));
    }
    return interface;
}

static void compare_versions(DataSearch *search, GTree *before, GTree *after)
{
    for (GTreeNode *node = g_tree_node_first(after); node; node = g_tree_node_next(node)) {
        const char *old = g_tree_lookup(before, g_tree_node_key(node));
        g_autofree char *name = symbol_display_name(g_tree_node_key(node), false);
        if (old)
            compare_texts(search, DIFFERENCE_VERSION, name, old, g_tree_node_value(node));
    }
}

static void claim_exports(DataSearch *search, const Interface interfaces[2])
{
    for (guint which = 0; which < 2; which++) {
        GTreeNode *node = g_tree_node_first(interfaces[which].exports);
        for (; node; node = g_tree_node_next(node)) {
            const char *symbol = g_tree_node_key(node);
            GTreeNode *other = g_tree_lookup_node(interfaces[!which].exports, symbol);
            g_autofree char *name = other ? NULL : symbol_display_name(symbol, false);
            if (!other)
                compare_texts(search, DIFFERENCE_EXPORT, name, which ? "" : "exported",
                              which ? "exported" : "");
            else if (which == 0)
                search_claim(search, DIFFERENCE_EXPORT, symbol,
                             GPOINTER_TO_SIZE(g_tree_node_value(node)),
                             GPOINTER_TO_SIZE(g_tree_node_value(other)));
        }
    }
}

void search_loading(DataSearch *search, bool with_exports)
{
    const Binary *before = search->comparer->sides[0].binary;
    const Binary *after = search->comparer->sides[1].binary;
    Interface interfaces[] = {interface_of(before, with_exports),
                              interface_of(after, with_exports)};
    compare_settings(search, before, after);
    compare_versions(search, interfaces[0].imports, interfaces[1].imports);
    claim_exports(search, interfaces);
    if (with_exports)
        claim_starts(search, before, after);
    for (guint which = 0; which < 2; which++) {
        g_tree_unref(interfaces[which].imports);
        g_tree_unref(interfaces[which].exports);
    }
}
