#include "base/kernel_files.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

char *kernel_text(const char *root, const char *path)
{
    g_autofree char *full = g_strconcat(root, path, NULL);
    char text[16384];
    int fd = open(full, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    ssize_t size = read(fd, text, sizeof text);
    close(fd);
    return size < 0 ? NULL : g_strstrip(g_strndup(text, size));
}

char *kernel_field(const char *text, const char *key)
{
    for (const char *line = text; line; line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL) {
        if (!g_str_has_prefix(line, key))
            continue;
        const char *value = line + strlen(key);
        size_t separators = strspn(value, " \t:=\"");
        if (separators)
            return g_strndup(value + separators, strcspn(value + separators, "\"\n"));
    }
    return NULL;
}

double kernel_number(const char *text)
{
    char *end = NULL;
    double number = text ? g_ascii_strtod(text, &end) : NAN;
    return end == text ? NAN : number;
}
