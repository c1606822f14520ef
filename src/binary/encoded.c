#include "binary/encoded.h"

enum { FORMAT_BITS = 0x0f, BASE_BITS = 0x70 };

EncodedReader encoded_reader(const Binary *binary, uint64_t address)
{
    const Section *section = image_section_at(binary, address);
    if (!section || !section->data)
        return (EncodedReader){binary, address, {.overrun = true}};
    uint64_t offset = address - section->address;
    return (EncodedReader){binary, address,
                           cursor_over(section->data + offset, section->size - offset)};
}

uint64_t encoded_position(const EncodedReader *reader)
{
    return reader->base + reader->cursor.offset;
}

guint encoded_size(uint8_t encoding)
{
    static const uint8_t sizes[DW_EH_PE_signed] = {
        [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8};
    return sizes[encoding % DW_EH_PE_signed];
}

uint64_t encoded_number(EncodedReader *reader, uint8_t encoding)
{
    guint size = encoded_size(encoding), bits = 0;
    uint64_t value = 0;
    if (!size && (encoding & FORMAT_BITS & ~DW_EH_PE_signed) != DW_EH_PE_uleb128)
        reader->cursor.overrun = true;
    for (bool more = true; more; bits += size ? 8 : 7) {
        uint64_t byte = cursor_u8(&reader->cursor);
        value |= bits < 64 ? (size ? byte : byte & 0x7f) << bits : 0;
        more = size ? bits + 8 < 8 * size : byte >> 7;
    }
    bool negative = encoding & DW_EH_PE_signed && bits < 64 && value >> (bits - 1);
    return negative ? value | UINT64_MAX << bits : value;
}

uint64_t encoded_address(EncodedReader *reader, uint8_t encoding)
{
    if (encoding == DW_EH_PE_omit)
        return 0;
    uint64_t place = encoded_position(reader), address = encoded_number(reader, encoding);
    const Pointer *relocated = image_pointer_in(reader->binary, place, 1);
    /* The other bases are not used on x86-64 or AArch64. */
    reader->cursor.overrun |= (encoding & BASE_BITS) > DW_EH_PE_pcrel;
    if (relocated)
        address = relocated->target;
    else if (address && (encoding & BASE_BITS) == DW_EH_PE_pcrel)
        address += place;
    reader->slot = encoding & DW_EH_PE_indirect ? address : 0;
    const Pointer *held = reader->slot ? image_pointer_in(reader->binary, address, 1) : NULL;
    return held ? held->target : address;
}
