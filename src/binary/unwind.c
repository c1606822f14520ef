/* The extents of functions from .eh_frame, which stripping leaves in place.
 * The format is in the Linux Standard Base, "Exception Frames". */
#include "base/cursor.h"
#include "binary/load.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

static uint64_t read_encoded(Cursor *cursor, uint8_t encoding)
{
    switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_u64(cursor);
    case DW_EH_PE_udata4:
        return cursor_u32(cursor);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)cursor_u32(cursor);
    default:
        cursor->overrun = true;
        return 0;
    }
}

static uint8_t address_encoding(const Dwarf_CIE *cie)
{
    Cursor data = cursor_over(cie->augmentation_data, cie->augmentation_data_size);
    for (const char *letter = cie->augmentation; *letter; letter++) {
        if (*letter == 'R')
            return cursor_u8(&data);
        if (*letter == 'L')
            cursor_u8(&data);
        if (*letter == 'P')
            read_encoded(&data, cursor_u8(&data));
    }
    return DW_EH_PE_absptr;
}

static void add_spans(const Section *section, const unsigned char *ident, GArray *spans)
{
    Elf_Data data = {.d_buf = section->data, .d_type = ELF_T_BYTE, .d_size = section->size};
    Dwarf_CFI_Entry entry, parent;
    Dwarf_Off next, unused;
    for (Dwarf_Off at = 0; dwarf_next_cfi(ident, &data, true, at, &next, &entry) == 0; at = next) {
        if (dwarf_cfi_cie_p(&entry) || entry.fde.CIE_pointer >= section->size ||
            dwarf_next_cfi(ident, &data, true, entry.fde.CIE_pointer, &unused, &parent) != 0 ||
            !dwarf_cfi_cie_p(&parent))
            continue;
        uint8_t encoding = address_encoding(&parent.cie);
        Cursor fields = cursor_over(entry.fde.start, entry.fde.end - entry.fde.start);
        Span span = {.address = read_encoded(&fields, encoding)};
        span.size = read_encoded(&fields, encoding);
        if ((encoding & 0x70) == DW_EH_PE_pcrel)
            span.address += section->address + (entry.fde.start - section->data);
        if (!fields.overrun && span.size)
            g_array_append_val(spans, span);
    }
}

GArray *load_unwind_spans(const Loader *loader)
{
    GArray *spans = g_array_new(false, false, sizeof(Span));
    const unsigned char *ident = (const unsigned char *)elf_getident(loader->elf, NULL);
    for (guint i = 0; i < loader->binary->sections->len; i++) {
        const Section *section = &g_array_index(loader->binary->sections, Section, i);
        if (section->data && g_str_equal(section->name, ".eh_frame"))
            add_spans(section, ident, spans);
    }
    return spans;
}
