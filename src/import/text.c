#include "import/text.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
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

static bool refuse_size(const char *path, GError **error)
{
    return fail(error, "%s is larger than the limit of 1 GiB", path);
}

/* zlib passes a file that is not compressed through as it is. */
static bool read_all(gzFile file, const char *path, char **text, size_t room, GError **error)
{
    size_t size = 0;
    for (int got = CHUNK; got == CHUNK; size += MAX(got, 0)) {
        if (!*text || size + CHUNK > room) {
            room = MIN(MAX(room, 2 * size), TEXT_LIMIT) + CHUNK;
            char *grown = g_try_realloc(*text, room + 1);
            if (!grown)
                return fail(error, "there is not enough memory to read %s", path);
            *text = grown;
        }
        got = gzread(file, *text + size, CHUNK);
        if (size + MAX(got, 0) > TEXT_LIMIT)
            return refuse_size(path, error);
        if (got > 0 && memchr(*text + size, 0, got))
            return text_check(*text, size + got, path, error);
    }
    (*text)[size] = 0;
    int status;
    gzerror(file, &status);
    if (status == Z_ERRNO)
        return fail_errno(error, "cannot read %s", path);
    if (status != Z_OK)
        return fail(error, "%s: the gzip data is damaged or cut short, at byte %lld", path,
                    (long long)gzoffset(file));
    return true;
}

char *text_load(const char *path, GError **error)
{
    struct stat status;
    g_autoptr(gzFile_s) file = gzopen(path, "rbe");
    if (!file || stat(path, &status) != 0) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    g_autofree char *text = NULL;
    if ((size_t)status.st_size > TEXT_LIMIT ? !refuse_size(path, error)
                                            : !read_all(file, path, &text, status.st_size, error))
        return NULL;
    size_t mark = strlen(TEXT_BYTE_ORDER_MARK);
    if (strncmp(text, TEXT_BYTE_ORDER_MARK, mark) == 0)
        memmove(text, text + mark, strlen(text + mark) + 1);
    return g_steal_pointer(&text);
}

void text_discard(char **start, const char *end)
{
    enum { STEP = 1 << 20 }; /* a multiple of any page size */
    if (end - *start > 2L * STEP) {
        char *first = *start + -(guintptr)*start % STEP;
        madvise(first, STEP, MADV_DONTNEED);
        *start = first + STEP;
    }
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
