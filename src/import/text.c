#include "import/text.h"

#include <string.h>
#include <zlib.h>

enum { CHUNK = 1 << 18 };

typedef struct gzFile_s gzFile_s;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gzFile_s, gzclose)

bool text_check(const char *text, size_t size, const char *name, GError **error)
{
    const char *nul = memchr(text, 0, size);
    if (!nul)
        return true;
    return fail(error,
                "%s:%u: a NUL byte, so this is not UTF-8 text; if it is UTF-16, as PowerShell "
                "writes, convert it with `iconv -f UTF-16 -t UTF-8`",
                name, text_line_at(text, nul));
}

guint text_line_at(const char *text, const char *position)
{
    guint line = 1;
    while ((text = memchr(text, '\n', position - text)))
        text++, line++;
    return line;
}

const char *text_next_line(const char *line, const char **end)
{
    *end = line + strcspn(line, "\r\n");
    const char *next = *end + (**end == '\r');
    return next + (*next == '\n');
}

/* zlib passes a file that is not compressed through as it is. */
static bool read_all(gzFile file, const char *path, GString *text, GError **error)
{
    for (int got = CHUNK; got == CHUNK;) {
        size_t before = text->len;
        g_string_set_size(text, before + CHUNK);
        got = gzread(file, text->str + before, CHUNK);
        g_string_set_size(text, before + MAX(got, 0));
        if (text->len > TEXT_LIMIT)
            return fail(error, "%s is larger than the limit of 1 GiB", path);
        if (memchr(text->str + before, 0, text->len - before))
            return text_check(text->str, text->len, path, error);
    }
    int status;
    gzerror(file, &status);
    if (status == Z_ERRNO)
        return fail_errno(error, "cannot read %s", path);
    if (status != Z_OK)
        return fail(error, "%s: the gzip data is damaged or cut short, at byte %lld", path,
                    (long long)gzoffset(file));
    return true;
}

GBytes *text_read(const char *path, GError **error)
{
    g_autoptr(gzFile_s) file = gzopen(path, "rbe");
    if (!file) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_all(file, path, text, error))
        return NULL;
    if (g_str_has_prefix(text->str, TEXT_BYTE_ORDER_MARK))
        g_string_erase(text, 0, strlen(TEXT_BYTE_ORDER_MARK));
    return g_string_free_to_bytes(g_steal_pointer(&text));
}

bool text_is_one_of(const char *text, const char *words)
{
    size_t size = strlen(text);
    for (const char *end; (end = strchrnul(words, '|')); words = end + 1) {
        if ((size_t)(end - words) == size && g_ascii_strncasecmp(words, text, size) == 0)
            return true;
        if (!*end)
            break;
    }
    return false;
}
