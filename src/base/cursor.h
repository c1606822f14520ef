/* The bounds-checked reader under every binary parser. Little-endian unless told otherwise.
 * A read past the end yields zeros and sets `overrun` for good, so check once for each record. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *data;
    size_t size;
    size_t offset;
    bool big_endian;
    bool overrun;
} Cursor;

Cursor cursor_over(const void *data, size_t size);
size_t cursor_left(const Cursor *cursor);

/* The next `size` bytes, or NULL. */
const void *cursor_bytes(Cursor *cursor, size_t size);
/* A cursor over the next `size` bytes. */
Cursor cursor_slice(Cursor *cursor, size_t size);
/* A NUL-terminated string, or "". */
const char *cursor_string(Cursor *cursor);

uint8_t cursor_u8(Cursor *cursor);
uint16_t cursor_u16(Cursor *cursor);
uint32_t cursor_u32(Cursor *cursor);
uint64_t cursor_u64(Cursor *cursor);
