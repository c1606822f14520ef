#include "base/cursor.h"

#include <string.h>

Cursor cursor_over(const void *data, size_t size)
{
    return (Cursor){.data = data ? data : "", .size = size};
}

size_t cursor_left(const Cursor *cursor)
{
    return cursor->size - cursor->offset;
}

const void *cursor_bytes(Cursor *cursor, size_t size)
{
    if (cursor->overrun || size > cursor_left(cursor)) {
        cursor->overrun = true;
        cursor->offset = cursor->size;
        return NULL;
    }
    cursor->offset += size;
    return cursor->data + cursor->offset - size;
}

Cursor cursor_slice(Cursor *cursor, size_t size)
{
    const void *bytes = cursor_bytes(cursor, size);
    Cursor slice = cursor_over(bytes, bytes ? size : 0);
    slice.big_endian = cursor->big_endian;
    slice.overrun = !bytes;
    return slice;
}

const char *cursor_string(Cursor *cursor)
{
    size_t length = strnlen((const char *)cursor->data + cursor->offset, cursor_left(cursor));
    const char *text = cursor_bytes(cursor, length + 1);
    return text ? text : "";
}

static uint64_t read_integer(Cursor *cursor, size_t size)
{
    const uint8_t *bytes = cursor_bytes(cursor, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value = value << 8 | bytes[cursor->big_endian ? i : size - 1 - i];
    return value;
}

uint8_t cursor_u8(Cursor *cursor)
{
    return read_integer(cursor, 1);
}

uint16_t cursor_u16(Cursor *cursor)
{
    return read_integer(cursor, 2);
}

uint32_t cursor_u32(Cursor *cursor)
{
    return read_integer(cursor, 4);
}

uint64_t cursor_u64(Cursor *cursor)
{
    return read_integer(cursor, 8);
}
