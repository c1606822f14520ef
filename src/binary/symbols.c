/* Reads symbol tables. */
#include "binary/load.h"
#include "binary/names.h"

SymbolTable symbol_table_open(Elf *elf, Elf_Scn *section)
{
    GElf_Shdr header;
    SymbolTable table = {elf};
    if (!section || !gelf_getshdr(section, &header) ||
        (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM) ||
        !(table.symbols = elf_getdata(section, NULL)) || !table.symbols->d_buf)
        return table;
    table.names = header.sh_link;
    table.count = table.symbols->d_size / sizeof(Elf64_Sym);
    if (header.sh_type == SHT_SYMTAB)
        table.large_indexes = elf_getdata(elf_section_of_type(elf, SHT_SYMTAB_SHNDX), NULL);
    return table;
}

typedef struct {
    GElf_Sym raw;
    const char *name;
    uint64_t address;
    bool defined;
} Entry;

static Entry read_entry(const Loader *loader, const SymbolTable *table, size_t index)
{
    Entry entry = {.name = ""};
    Elf32_Word section = 0;
    if (index >= table->count ||
        !gelf_getsymshndx(table->symbols, table->large_indexes, (int)index, &entry.raw, &section))
        return entry;
    const char *name = elf_strptr(table->elf, table->names, entry.raw.st_name);
    entry.name = name ? name : "";
    if (entry.raw.st_shndx != SHN_XINDEX)
        section = entry.raw.st_shndx < SHN_LORESERVE ? entry.raw.st_shndx : SHN_UNDEF;
    entry.address = entry.raw.st_value;
    entry.defined = section != SHN_UNDEF;
    if (loader->binary->is_object) {
        uint64_t base = section < loader->section_count ? loader->section_addresses[section] : 0;
        entry.address += base;
        entry.defined = base != 0;
    } else if (GELF_ST_TYPE(entry.raw.st_info) == STT_TLS) {
        entry.address += TLS_BASE;
    }
    return entry;
}

uint64_t symbol_table_address(Loader *loader, const SymbolTable *table, size_t index, bool imported)
{
    Entry entry = read_entry(loader, table, index);
    return entry.defined && !imported ? entry.address
                                      : image_add_import(loader->binary, entry.name);
}

/* Assemblers' own labels, and AArch64's marks between code and data, name nothing. */
static bool names_something(const Entry *entry)
{
    int type = GELF_ST_TYPE(entry->raw.st_info);
    return entry->defined && type != STT_SECTION && entry->name[0] &&
           !g_str_has_prefix(entry->name, ".L") && !(entry->name[0] == '$' && type == STT_NOTYPE);
}

static void add_symbols(Loader *loader, SymbolTable table)
{
    Binary *binary = loader->binary;
    const char *file = NULL;
    for (size_t i = 1; i < table.count; i++) {
        Entry entry = read_entry(loader, &table, i);
        int type = GELF_ST_TYPE(entry.raw.st_info);
        if (type == STT_FILE) {
            /* LTO and rustc make up names for their units. */
            bool real = entry.name[0] && entry.name[0] != '<' && !strstr(entry.name, "-cgu.");
            file = real ? g_string_chunk_insert(binary->strings, entry.name) : NULL;
        } else if (names_something(&entry)) {
            bool is_local = GELF_ST_BIND(entry.raw.st_info) == STB_LOCAL;
            Symbol symbol = {
                .address = entry.address,
                .size = entry.raw.st_size,
                .name = g_string_chunk_insert(binary->strings, entry.name),
                .file = is_local && !GELF_ST_VISIBILITY(entry.raw.st_other) ? file : NULL,
                .key = symbol_key(entry.name),
                .is_function = type == STT_FUNC || type == STT_GNU_IFUNC,
                .is_local = is_local,
            };
            g_array_append_val(binary->symbols, symbol);
        }
    }
}

/* Of several names for one address, the one that people know best comes first. */
static int by_address_and_preference(const void *left, const void *right)
{
    const Symbol *a = left, *b = right;
    if (a->address != b->address)
        return by_address(a, b);
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    int order = b->is_function - a->is_function;
    if (!order)
        order = a->is_local - b->is_local;
    if (!order)
        order = (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
    if (!order)
        order = (int)strlen(a->name) - (int)strlen(b->name);
    return order ? order : strcmp(a->name, b->name);
}

void load_symbols(Loader *loader, Elf *full_table)
{
    Binary *binary = loader->binary;
    if (full_table)
        add_symbols(loader,
                    symbol_table_open(full_table, elf_section_of_type(full_table, SHT_SYMTAB)));
    binary->has_symbols = binary->symbols->len > 0;
    if (!binary->has_symbols)
        add_symbols(loader,
                    symbol_table_open(loader->elf, elf_section_of_type(loader->elf, SHT_DYNSYM)));
    g_array_sort(binary->symbols, by_address_and_preference);
}
