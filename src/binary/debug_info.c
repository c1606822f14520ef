/* Source lines, from DWARF. It is read only when asked for. */
#include "binary/debug.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

struct DebugInfo {
    Dwfl *session;
    Dwfl_Module *module;
    GArray *ranges; /* of UnitRange, by address. Clang writes no .debug_aranges */
};

typedef struct {
    uint64_t address, end;
    Dwarf_Die unit;
} UnitRange;

void debug_info_free(DebugInfo *debug)
{
    if (!debug)
        return;
    dwfl_end(debug->session);
    g_array_unref(debug->ranges);
    g_free(debug);
}

/* The standard callback would ask debuginfod servers. */
static int find_nothing(G_GNUC_UNUSED Dwfl_Module *module, G_GNUC_UNUSED void **data,
                        G_GNUC_UNUSED const char *name, G_GNUC_UNUSED Dwarf_Addr base,
                        G_GNUC_UNUSED const char *file, G_GNUC_UNUSED const char *link,
                        G_GNUC_UNUSED GElf_Word checksum, G_GNUC_UNUSED char **found)
{
    return -1;
}

static DebugInfo *debug_info_open(const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_nothing,
                                             .section_address = dwfl_offline_section_address};
    DebugInfo *debug = g_new0(DebugInfo, 1);
    debug->ranges = g_array_new(false, false, sizeof(UnitRange));
    debug->session = path ? dwfl_begin(&callbacks) : NULL;
    if (!debug->session)
        return debug;
    debug->module = dwfl_report_offline(debug->session, path, path, -1);
    dwfl_report_end(debug->session, NULL, NULL);

    Dwarf_Addr bias, base, start, end;
    Dwarf *dwarf = dwfl_module_getdwarf(debug->module, &bias);
    Dwarf_Die unit;
    for (Dwarf_CU *cu = NULL; dwarf && !dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit, NULL);)
        for (ptrdiff_t at = 0; (at = dwarf_ranges(&unit, at, &base, &start, &end)) > 0;)
            g_array_append_val(debug->ranges, ((UnitRange){start, end, unit}));
    g_array_sort(debug->ranges, by_address);
    return debug;
}

/* libdwfl lays an object file out in its own way. */
static uint64_t object_address(const Binary *binary, uint64_t address)
{
    const Section *section = image_section_at(binary, address);
    Dwarf_Addr bias;
    GElf_Shdr header;
    Elf *elf = dwfl_module_getelf(binary->debug->module, &bias);
    if (!section || !elf || !gelf_getshdr(elf_getscn(elf, section->index), &header))
        return UINT64_MAX;
    return header.sh_addr + (address - section->address);
}

/* The compilation unit that holds `address`, which is changed to DWARF's for it. */
static Dwarf_Die *unit_at(Binary *binary, uint64_t *address)
{
    if (!binary->debug)
        binary->debug = debug_info_open(binary->debug_path);
    GArray *ranges = binary->debug->ranges;
    if (binary->is_object && ranges->len)
        *address = object_address(binary, *address);
    guint count = count_up_to(ranges, *address);
    UnitRange *range = count ? &g_array_index(ranges, UnitRange, count - 1) : NULL;
    return range && *address < range->end ? &range->unit : NULL;
}

bool binary_source_line(Binary *binary, uint64_t address, const char **path, int *line)
{
    Dwarf_Die *unit = unit_at(binary, &address);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : NULL;
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    if (!file || dwarf_lineno(row, line) != 0 || *line <= 0)
        return false;
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    g_autofree char *full = g_build_filename(folder && *file != '/' ? folder : "", file, NULL);
    *path = g_string_chunk_insert_const(binary->strings, full);
    return true;
}
