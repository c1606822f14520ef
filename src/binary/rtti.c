#include "binary/rtti.h"

enum { WORD = 8, MOST_OFFSETS = 64 };

static uint64_t pointer_at(const Binary *binary, uint64_t address)
{
    const Pointer *pointer = image_pointer_in(binary, address, 1);
    return pointer ? pointer->target : 0;
}

/* A type_info is an object of one of the runtime's classes. */
static bool is_runtime_vtable(const Binary *binary, uint64_t address)
{
    int64_t offset;
    size_t length;
    const char *name = image_import_at(binary, address, &offset);
    if (!name) /* a copy relocation */
        name = image_import_at(binary, pointer_at(binary, address - 2 * WORD), &offset);
    if (name && g_str_has_prefix(name, "_ZTV"))
        return g_str_has_prefix(name, "_ZTVN10__cxxabiv1");
    uint64_t type = pointer_at(binary, address - WORD);
    name = type ? image_text(binary, pointer_at(binary, type + WORD), &length) : NULL;
    return name && g_str_has_prefix(name, "N10__cxxabiv1");
}

static const char *type_info_name(const Binary *binary, uint64_t address)
{
    size_t length;
    uint64_t vtable = address ? pointer_at(binary, address) : 0;
    const char *name =
        vtable ? image_text(binary, pointer_at(binary, address + WORD), &length) : NULL;
    return name && is_runtime_vtable(binary, vtable) ? name : NULL;
}

static bool is_type_info(const Binary *binary, uint64_t address)
{
    int64_t offset;
    const char *import = image_import_at(binary, address, &offset);
    return import ? g_str_has_prefix(import, "_ZTI") : type_info_name(binary, address) != NULL;
}

static bool is_function(const Binary *binary, uint64_t address)
{
    int64_t offset;
    const Section *section = image_section_at(binary, address);
    const char *import = image_import_at(binary, address, &offset);
    if (import)
        return !g_str_has_prefix(import, "_ZTV") && !g_str_has_prefix(import, "_ZTI");
    return section && section->kind <= SECTION_STUBS;
}

/* A vtable is offsets, a pointer to its type, and functions. Code refers to the first offset or the
 * first function. Returns the place of that pointer, or 0. */
static uint64_t type_slot(const Binary *binary, uint64_t address)
{
    if (address % WORD)
        return 0;
    uint64_t first = pointer_at(binary, address), slot = address - WORD;
    if (first && !is_function(binary, first))
        return 0;
    if (!pointer_at(binary, slot - WORD) && type_info_name(binary, pointer_at(binary, slot)))
        return slot;
    const Pointer *next = first ? NULL : image_pointer_in(binary, address, MOST_OFFSETS * WORD);
    if (!next || next->address == address || image_word(binary, next->address - WORD) ||
        !type_info_name(binary, next->target))
        return 0;
    return next->address;
}

const char *rtti_type_name(const Binary *binary, uint64_t address)
{
    const char *name = type_info_name(binary, address);
    uint64_t slot = name ? 0 : type_slot(binary, address);
    return slot ? type_info_name(binary, pointer_at(binary, slot)) : name;
}

/* Its name is followed by one base class, or by a count of them, or by neither. */
static uint64_t type_info_size(const Binary *binary, uint64_t address)
{
    uint64_t single = pointer_at(binary, address + 2 * WORD);
    if (single)
        return is_type_info(binary, single) ? 3 * WORD : 2 * WORD;
    uint64_t count = image_word(binary, address + 2 * WORD) >> 32;
    bool has_bases = count && count <= MOST_OFFSETS &&
                     is_type_info(binary, pointer_at(binary, address + 3 * WORD));
    return has_bases ? (3 + 2 * count) * WORD : 2 * WORD;
}

/* The tables for further base classes follow, each with the same type and an offset to the top. */
static uint64_t vtable_end(const Binary *binary, uint64_t slot)
{
    uint64_t type = pointer_at(binary, slot), end = slot + WORD;
    for (const Pointer *next; (next = image_pointer_in(binary, end, MOST_OFFSETS * WORD));
         end = next->address + WORD) {
        bool goes_on = next->target == type
                           ? next->address > end && image_word(binary, next->address - WORD)
                           : is_function(binary, next->target) &&
                                 image_only_zeros(binary, end, next->address - end);
        if (!goes_on || !image_bytes(binary, slot, next->address + WORD - slot))
            break;
    }
    return end;
}

uint64_t rtti_extent(const Binary *binary, uint64_t address)
{
    if (type_info_name(binary, address))
        return type_info_size(binary, address);
    uint64_t slot = type_slot(binary, address);
    return slot ? vtable_end(binary, slot) - address : 0;
}

bool rtti_names_type(const Binary *binary, uint64_t place)
{
    return type_info_name(binary, place - WORD) != NULL;
}

uint64_t rtti_vtable_start(const Binary *binary, uint64_t address)
{
    return type_slot(binary, address) == address - WORD ? address - 2 * WORD : 0;
}
