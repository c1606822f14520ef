#include "binary/origin.h"

#include "base/cursor.h"
#include "binary/load.h"
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

Elf_Scn *elf_section_named(Elf *elf, const char *name)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0)
            return section;
    return NULL;
}

char *elf_build_id(Elf *elf)
{
    const void *bytes;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    if (size < 2)
        return NULL;
    GString *digits = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(digits, "%02x", ((const uint8_t *)bytes)[i]);
    return g_string_free(digits, false);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

Origin origin_read(const char *path)
{
    enum { MOST_TOOLS = 16 };
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
    const Elf_Data *comment = elf ? elf_rawdata(elf_section_named(elf, ".comment"), NULL) : NULL;
    Cursor cursor =
        comment && comment->d_buf ? cursor_over(comment->d_buf, comment->d_size) : (Cursor){0};
    GPtrArray *tools = g_ptr_array_new();
    while (cursor_left(&cursor) && !cursor.overrun && tools->len < MOST_TOOLS) {
        const char *tool = cursor_string(&cursor);
        if (*tool && !g_ptr_array_find_with_equal_func(tools, tool, g_str_equal, NULL))
            g_ptr_array_add(tools, g_strdup(tool));
    }
    g_ptr_array_sort(tools, by_text);
    g_ptr_array_add(tools, NULL);
    Origin origin = {elf ? elf_build_id(elf) : NULL, (GStrv)g_ptr_array_free(tools, false)};
    if (fd >= 0)
        close(fd);
    return origin;
}

void origin_clear(Origin *origin)
{
    g_free(origin->build_id);
    g_strfreev(origin->toolchain);
}
