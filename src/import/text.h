/* The text of an input file. */
#pragma once

#include "base/error.h"

/* The most that an input may hold, after decompression. */
#define TEXT_LIMIT ((size_t)1 << 30)

/* Decompresses gzip and drops a byte-order mark. A NUL follows the text, and none is in it. */
GBytes *text_read(const char *path, GError **error);
