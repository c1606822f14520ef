/* Finds the addresses that a file stores, from its relocations. */
#include "base/cursor.h"
#include "binary/load.h"

typedef enum {
    ROLE_OTHER,
    ROLE_ABSOLUTE, /* the symbol's address */
    ROLE_DISTANCE_64,
    ROLE_RELATIVE,    /* the addend is the address */
    ROLE_DISTANCE_32, /* from the place to the symbol */
    ROLE_COPY,
    ROLE_GOT,
    ROLE_TLS,
    ROLE_TLS_MODULE,
    ROLE_NONE,
} Role;

static Role x86_role(uint32_t type)
{
    switch (type) {
    case R_X86_64_64:
    case R_X86_64_GLOB_DAT:
    case R_X86_64_JUMP_SLOT:
        return ROLE_ABSOLUTE;
    case R_X86_64_RELATIVE:
    case R_X86_64_IRELATIVE:
        return ROLE_RELATIVE;
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
        return ROLE_DISTANCE_32;
    case R_X86_64_PC64:
        return ROLE_DISTANCE_64;
    case R_X86_64_COPY:
        return ROLE_COPY;
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX:
        return ROLE_GOT;
    case R_X86_64_DTPMOD64:
        return ROLE_TLS_MODULE;
    case R_X86_64_DTPOFF64 ... R_X86_64_TPOFF32:
    case R_X86_64_GOTPC32_TLSDESC:
    case R_X86_64_TLSDESC:
        return ROLE_TLS;
    case R_X86_64_NONE:
    case R_X86_64_TLSDESC_CALL:
        return ROLE_NONE;
    default:
        return ROLE_OTHER;
    }
}

static Role aarch64_role(uint32_t type)
{
    switch (type) {
    case R_AARCH64_ABS64:
    case R_AARCH64_GLOB_DAT:
    case R_AARCH64_JUMP_SLOT:
        return ROLE_ABSOLUTE;
    case R_AARCH64_RELATIVE:
    case R_AARCH64_IRELATIVE:
        return ROLE_RELATIVE;
    case R_AARCH64_PREL32:
        return ROLE_DISTANCE_32;
    case R_AARCH64_PREL64:
        return ROLE_DISTANCE_64;
    case R_AARCH64_COPY:
        return ROLE_COPY;
    case R_AARCH64_MOVW_GOTOFF_G0 ... R_AARCH64_MOVW_GOTOFF_G3:
    case R_AARCH64_GOT_LD_PREL19 ... R_AARCH64_LD64_GOTPAGE_LO15:
        return ROLE_GOT;
    case R_AARCH64_TLS_DTPMOD:
        return ROLE_TLS_MODULE;
    case R_AARCH64_TLSGD_ADR_PREL21 ... R_AARCH64_TLSLD_LDST128_DTPREL_LO12_NC:
    case R_AARCH64_TLS_DTPREL ... R_AARCH64_TLSDESC:
        return ROLE_TLS;
    case R_AARCH64_NONE:
        return ROLE_NONE;
    default:
        return ROLE_OTHER;
    }
}

static uint64_t own_address(const Loader *loader, uint64_t place)
{
    uint64_t offset = place - loader->tls_image.address;
    return offset < loader->tls_image.size ? TLS_BASE + offset : place;
}

/* Jump tables and unwind tables of an object file then read as they do once linked. */
static bool fill_in_distance(Binary *binary, uint64_t place, uint64_t target)
{
    uint8_t *bytes = (uint8_t *)image_bytes(binary, place, 4);
    if (!bytes || target >= TLS_BASE || image_section_at(binary, place)->kind == SECTION_CODE)
        return false;
    uint32_t distance = GUINT32_TO_LE((uint32_t)(target - place));
    memcpy(bytes, &distance, sizeof distance);
    return true;
}

static void add_relocation(Loader *loader, const SymbolTable *table, uint64_t base,
                           const GElf_Rela *relocation)
{
    Binary *binary = loader->binary;
    uint32_t type = GELF_R_TYPE(relocation->r_info), symbol = GELF_R_SYM(relocation->r_info);
    Role role = binary->arch == ARCH_X86_64 ? x86_role(type) : aarch64_role(type);
    uint64_t place = own_address(loader, base + relocation->r_offset),
             target = relocation->r_addend;
    bool is_tls = role == ROLE_TLS || role == ROLE_TLS_MODULE;
    if (role == ROLE_NONE)
        return;
    if (symbol)
        target += symbol_table_address(loader, table, symbol, role == ROLE_COPY);
    else if (is_tls)
        target += TLS_BASE + (role == ROLE_TLS_MODULE ? image_word(binary, place + 8) : 0);
    if (role == ROLE_DISTANCE_32 && fill_in_distance(binary, place, target))
        return;
    PointerKind kind = role == ROLE_GOT ? POINTER_THROUGH_GOT : POINTER_DIRECT;
    /* In an object file's data, a narrower field leaves the bytes after it to be compared. */
    bool is_wide = !binary->is_object || role == ROLE_ABSOLUTE || role == ROLE_DISTANCE_64;
    Pointer pointer = {place, target, is_tls ? POINTER_TLS : kind, is_wide ? 8 : 4};
    g_array_append_val(binary->pointers, pointer);
}

static void add_relocations(Loader *loader, Elf_Scn *section, const GElf_Shdr *header,
                            const SymbolTable *table)
{
    uint64_t base = 0;
    if (loader->binary->is_object) {
        if (header->sh_info < loader->section_count)
            base = loader->section_addresses[header->sh_info];
        if (!base)
            return;
    } else if (!(header->sh_flags & SHF_ALLOC)) {
        return; /* left by --emit-relocs, and already applied */
    }
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Rela relocation;
    for (int i = 0; data && data->d_buf && gelf_getrela(data, i, &relocation); i++)
        add_relocation(loader, table, base, &relocation);
}

/* SHT_RELR: an even word is an address, and an odd one a bitmap of the 63 words that follow. */
static void add_packed_relocations(Loader *loader, const GElf_Shdr *header)
{
    Binary *binary = loader->binary;
    const uint8_t *bytes = image_bytes(binary, header->sh_addr, header->sh_size);
    Cursor cursor = cursor_over(bytes, bytes ? header->sh_size : 0);
    for (uint64_t next = 0; cursor_left(&cursor) >= 8;) {
        uint64_t entry = cursor_u64(&cursor), bits = entry & 1 ? entry >> 1 : 1;
        uint64_t place = entry & 1 ? next : entry;
        next = place + (entry & 1 ? 63 * 8 : 8);
        for (; bits; bits >>= 1, place += 8) {
            uint64_t own = own_address(loader, place);
            if (bits & 1)
                g_array_append_val(binary->pointers,
                                   ((Pointer){own, image_word(binary, own), POINTER_DIRECT, 8}));
        }
    }
}

/* A fixed executable has no relocations for its own addresses: any word that fits may be one. */
static void guess_pointers(Binary *binary)
{
    g_autoptr(GArray) guesses = g_array_new(false, false, sizeof(Pointer));
    for (guint i = 0; i < binary->sections->len; i++) {
        const Section *section = &g_array_index(binary->sections, Section, i);
        if (!section->data || section->kind <= SECTION_STUBS || section->kind == SECTION_LINKER)
            continue;
        for (uint64_t at = -section->address % 8; at + 8 <= section->size; at += 8) {
            Cursor word = cursor_over(section->data + at, 8);
            Pointer guess = {section->address + at, cursor_u64(&word), POINTER_GUESSED, 8};
            if (guess.target && guess.target < TLS_BASE && image_section_at(binary, guess.target) &&
                !image_pointer_in(binary, guess.address, 8))
                g_array_append_val(guesses, guess);
        }
    }
    g_array_append_vals(binary->pointers, guesses->data, guesses->len);
    g_array_sort(binary->pointers, by_address);
}

void load_pointers(Loader *loader)
{
    enum { PACKED_RELOCATIONS = 19 }; /* SHT_RELR, which older headers lack */
    Binary *binary = loader->binary;
    SymbolTable table = {0};
    size_t table_index = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(loader->elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == PACKED_RELOCATIONS)
            add_packed_relocations(loader, &header);
        if (header.sh_type != SHT_RELA)
            continue;
        if (header.sh_link != table_index) {
            table_index = header.sh_link;
            table = symbol_table_open(loader->elf, elf_getscn(loader->elf, table_index));
        }
        add_relocations(loader, section, &header, &table);
    }
    g_array_sort(binary->pointers, by_address);
    if (binary->is_fixed)
        guess_pointers(binary);
}
