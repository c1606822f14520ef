#include "base/lines.h"

#include <string.h>

bool lines_next(Cursor *text, GString *line)
{
    size_t left = cursor_left(text);
    if (left == 0)
        return false;
    const char *start = (const char *)text->data + text->offset;
    const char *end = memchr(start, '\n', left);
    size_t length = end ? (size_t)(end - start) + 1 : left;
    cursor_bytes(text, length);
    while (length > 0 && g_ascii_isspace(start[length - 1]))
        length--;
    g_string_append_len(g_string_truncate(line, 0), start, length);
    return true;
}
