/* Reads .eh_frame, which stripping leaves in place.
 * The format is in the Linux Standard Base, "Exception Frames". */
#include "binary/encoded.h"
#include "binary/hash.h"
#include "binary/load.h"

#include <elfutils/libdw.h>

/* What a Common Information Entry says of the Frames that name it. */
typedef struct {
    Dwarf_Off offset;
    bool has_augmentation;
    uint8_t address_encoding, table_encoding;
    uint64_t personality, personality_slot, rules;
} Common;

static EncodedReader reader_at(const Binary *binary, const Section *section, const uint8_t *start,
                               size_t size)
{
    return (EncodedReader){binary, start ? section->address + (start - section->data) : 0,
                           cursor_over(start, start ? size : 0)};
}

/* Zeros are no-operations, with which assemblers and linkers pad an entry. */
static uint64_t hash_rules(uint64_t hash, const uint8_t *start, const uint8_t *end)
{
    for (; start < end; start++)
        hash = *start ? hash_mix(hash, *start) : hash;
    return hash;
}

static Common read_common(const Binary *binary, const Section *section, const Dwarf_CIE *cie)
{
    Common common = {
        .has_augmentation = cie->augmentation[0] == 'z',
        .address_encoding = DW_EH_PE_absptr,
        .table_encoding = DW_EH_PE_omit,
        .rules = hash_rules(1, cie->initial_instructions, cie->initial_instructions_end),
    };
    EncodedReader data =
        reader_at(binary, section, cie->augmentation_data, cie->augmentation_data_size);
    for (const char *letter = cie->augmentation; *letter; letter++) {
        if (*letter == 'R')
            common.address_encoding = cursor_u8(&data.cursor);
        if (*letter == 'L')
            common.table_encoding = cursor_u8(&data.cursor);
        if (*letter == 'P')
            common.personality = encoded_address(&data, cursor_u8(&data.cursor));
    }
    common.personality_slot = data.slot;
    return common;
}

static void add_frame(Binary *binary, const Section *section, const Common *common,
                      const Dwarf_FDE *fde)
{
    EncodedReader fields = reader_at(binary, section, fde->start, fde->end - fde->start);
    Frame frame = {encoded_address(&fields, common->address_encoding),
                   .personality = common->personality,
                   .personality_slot = common->personality_slot};
    frame.size = encoded_number(&fields, common->address_encoding);
    if (common->has_augmentation) {
        uint64_t size = encoded_number(&fields, DW_EH_PE_uleb128);
        EncodedReader extra = fields;
        frame.exception_table = size ? encoded_address(&extra, common->table_encoding) : 0;
        cursor_bytes(&fields.cursor, size);
    }
    if (fields.cursor.overrun || !frame.size)
        return;
    frame.rules = hash_rules(common->rules, fde->start + fields.cursor.offset, fde->end);
    g_array_append_val(binary->frames, frame);
}

static void add_frames(Binary *binary, const Section *section, const unsigned char *ident)
{
    Elf_Data data = {.d_buf = section->data, .d_type = ELF_T_BYTE, .d_size = section->size};
    Dwarf_CFI_Entry entry, parent;
    Common common = {.offset = (Dwarf_Off)-1};
    /* libdw moves `next` on past an entry that it cannot use, but can skip. */
    for (Dwarf_Off at = 0, next = 0, unused;
         at<section->size; at = next> at ? next : section->size) {
        if (dwarf_next_cfi(ident, &data, true, at, &next, &entry) != 0 || dwarf_cfi_cie_p(&entry) ||
            entry.fde.CIE_pointer >= section->size)
            continue;
        if (entry.fde.CIE_pointer != common.offset) {
            if (dwarf_next_cfi(ident, &data, true, entry.fde.CIE_pointer, &unused, &parent) != 0 ||
                !dwarf_cfi_cie_p(&parent))
                continue;
            common = read_common(binary, section, &parent.cie);
            common.offset = entry.fde.CIE_pointer;
        }
        add_frame(binary, section, &common, &entry.fde);
    }
}

void load_frames(Loader *loader)
{
    Binary *binary = loader->binary;
    const unsigned char *ident = (const unsigned char *)elf_getident(loader->elf, NULL);
    for (guint i = 0; i < binary->sections->len; i++) {
        const Section *section = &g_array_index(binary->sections, Section, i);
        if (section->data && g_str_equal(section->name, ".eh_frame"))
            add_frames(binary, section, ident);
    }
    g_array_sort(binary->frames, by_address);
}
