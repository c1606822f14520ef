/* The text of an input file. */
#pragma once

#include "base/error.h"

/* The most that an input may hold, after decompression. */
#define TEXT_LIMIT ((size_t)1 << 30)

/* Decompresses gzip and drops a byte-order mark. Text that holds a NUL is refused. */
char *text_load(const char *path, GError **error);

#define TEXT_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Refuses text that holds a NUL. */
bool text_check(const char *text, size_t size, const char *name, GError **error);

/* The line that `position` is on, from 1. */
guint text_line_at(const char *text, const char *position);

/* The start of the line after `line`, which ends at `*end` with LF, CRLF, CR or a NUL. */
const char *text_next_line(const char *line, const char **end);

/* Gives back the memory of text that was read, from `*start` to `end`, once there is much of it;
 * and then moves `*start`. That text is lost. */
void text_discard(char **start, const char *end);

/* Whether `text` is among `words` ("a|b|c"), in any letter case. */
bool text_is_one_of(const char *text, const char *words);
