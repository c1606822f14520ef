/* Builds two ELF files around the input, so that the fuzzer reaches the decoders and the comparison
 * at once, and damages their headers too. */
#include "base/cursor.h"
#include "binary/listing.h"
#include "explain/diff.h"

#include <elf.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    TEXT = 1,
    PLT,
    RODATA,
    GOT,
    DATA,
    EH_FRAME,
    DYNAMIC,
    DYNSYM,
    VERSIONS,
    RELA,
    SYMTAB,
    NAMES,
    SECTION_COUNT
};
enum { FIRST_ADDRESS = 0x400000, SPACING = 0x100 };

static const char names[] =
    "\0.text\0.plt\0.rodata\0.got\0.data\0.eh_frame\0.dynamic\0.dynsym\0.gnu.version_r\0"
    ".rela\0.symtab\0.names\0"
    "f\0f.cold\0g.isra.0\0_ZN1a1bEv\0_RNvC1a1b";

static uint64_t address_from(Cursor *input)
{
    return FIRST_ADDRESS + cursor_u16(input) % (SPACING * RELA);
}

static void add_record(GByteArray *file, Cursor *input, guint section)
{
    if (section == SYMTAB) {
        Elf64_Sym symbol = {cursor_u8(input) % sizeof names, cursor_u8(input)};
        symbol.st_value = address_from(input);
        symbol.st_shndx = (symbol.st_value - FIRST_ADDRESS) / SPACING;
        symbol.st_size = cursor_u8(input);
        g_byte_array_append(file, (uint8_t *)&symbol, sizeof symbol);
    } else {
        Elf64_Rela relocation = {address_from(input)};
        relocation.r_info = cursor_u16(input) % 1040;
        relocation.r_info |= (uint64_t)(cursor_u8(input) % 8) << 32;
        relocation.r_addend = (int64_t)address_from(input);
        g_byte_array_append(file, (uint8_t *)&relocation, sizeof relocation);
    }
}

static Elf64_Shdr add_section(GByteArray *file, Cursor *input, guint index, guint name)
{
    Elf64_Shdr header = {
        name,      SHT_PROGBITS,     index <= RELA ? SHF_ALLOC : 0, FIRST_ADDRESS + index * SPACING,
        file->len, .sh_addralign = 1};
    guint length = index == NAMES ? 0 : cursor_u8(input);
    Cursor part = cursor_slice(input, MIN(length, cursor_left(input)));
    header.sh_flags |= index <= PLT ? SHF_EXECINSTR : index == DATA ? SHF_WRITE : 0;
    if (index == NAMES) {
        header.sh_type = SHT_STRTAB;
        g_byte_array_append(file, (const uint8_t *)names, sizeof names);
    } else if (index >= RELA) {
        header.sh_type = index == RELA ? SHT_RELA : SHT_SYMTAB;
        header.sh_link = index + 1;
        header.sh_info = TEXT;
        while (cursor_left(&part) && !part.overrun)
            add_record(file, &part, index);
    } else if (part.size) {
        g_byte_array_append(file, part.data, part.size);
    }
    header.sh_size = file->len - header.sh_offset;
    g_byte_array_append(file, (uint8_t[8]){0}, -file->len % 8);
    return header;
}

static GByteArray *build_file(Cursor *input)
{
    uint8_t choice = cursor_u8(input);
    Elf64_Ehdr header = {{ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                         ET_REL + choice / 2 % 3,
                         choice % 2 ? EM_AARCH64 : EM_X86_64,
                         EV_CURRENT,
                         .e_shentsize = sizeof(Elf64_Shdr),
                         .e_shnum = SECTION_COUNT,
                         .e_shstrndx = NAMES};
    Elf64_Shdr sections[SECTION_COUNT] = {0};
    GByteArray *file = g_byte_array_new();
    g_byte_array_set_size(file, sizeof header);
    for (guint i = TEXT, name = 1; i < SECTION_COUNT; i++, name += strlen(names + name) + 1)
        sections[i] = add_section(file, input, i, name);
    header.e_shoff = file->len;
    memcpy(file->data, &header, sizeof header);
    return g_byte_array_append(file, (uint8_t *)sections, sizeof sections);
}

static void check_listing(BinaryDiff *diff, const FunctionPair *pair)
{
    g_autoptr(GArray) rows = listing_new(diff, pair);
    for (guint side = 0; side < 2; side++) {
        uint64_t listed = 0;
        for (guint i = 0; i < rows->len; i++)
            listed += g_array_index(rows, ListingRow, i).sides[side].size;
        g_assert_cmpuint(listed, ==, pair->sides[side] ? pair->sides[side]->size : 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Cursor input = cursor_over(data, size);
    Cursor edits = cursor_slice(&input, MIN(size, 12));
    g_autoptr(GByteArray) file = build_file(&input);
    g_autoptr(Binary) before = binary_from_memory("old", file->data, file->len, NULL);
    while (cursor_left(&edits) >= 3) {
        guint offset = cursor_u16(&edits) % file->len;
        file->data[offset] ^= cursor_u8(&edits);
    }
    g_autoptr(Binary) after = binary_from_memory("new", file->data, file->len, NULL);
    g_autoptr(BinaryDiff) diff = before && after ? binary_diff_new(before, after, NULL) : NULL;
    if (!diff)
        return 0;
    g_autoptr(Report) report = report_new();
    explain_diff(report, diff, (DiffDetail){.all = true});
    for (guint i = 0; i < binary_diff_size(diff); i++)
        check_listing(diff, binary_diff_at(diff, i));
    return 0;
}
