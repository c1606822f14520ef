/* The numbers and addresses of unwind and exception tables.
 * Linux Standard Base, "DWARF Exception Header Encoding". */
#pragma once

#include "base/cursor.h"
#include "binary/image.h"
#include <dwarf.h>

typedef struct {
    const Binary *binary;
    uint64_t base; /* the address of the cursor's first byte */
    Cursor cursor;
    uint64_t slot; /* through which the last address was reached, or 0 */
} EncodedReader;

/* Reads from `address` to the end of its section. */
EncodedReader encoded_reader(const Binary *binary, uint64_t address);
uint64_t encoded_position(const EncodedReader *reader);

/* 0 for an encoding without a fixed size. */
guint encoded_size(uint8_t encoding);
uint64_t encoded_number(EncodedReader *reader, uint8_t encoding);
/* Follows an indirect one. 0 if it is null or omitted. */
uint64_t encoded_address(EncodedReader *reader, uint8_t encoding);
