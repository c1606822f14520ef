#include "binary/needed.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

static void library_clear(void *library)
{
    g_free(((OwnLibrary *)library)->path);
}

static void read_dynamic(Elf *elf, GPtrArray *names, GString *search_path)
{
    GElf_Shdr header;
    GElf_Dyn entry;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
            bool is_path = entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH;
            char *text = is_path || entry.d_tag == DT_NEEDED
                             ? elf_strptr(elf, header.sh_link, entry.d_un.d_val)
                             : NULL;
            if (text && is_path)
                g_string_append_printf(search_path, "%s:", text);
            else if (text)
                g_ptr_array_add(names, text);
        }
    }
}

static void find_library(GArray *libraries, const char *name, char **folders, const char *origin)
{
    for (; *folders; folders++) {
        g_autoptr(GString) folder = g_string_new(*folders);
        bool by_origin = g_string_replace(folder, "${ORIGIN}", origin, 0) +
                         g_string_replace(folder, "$ORIGIN", origin, 0);
        g_autofree char *path = g_build_filename(folder->str, name, NULL);
        if (folder->str[0] == '/' && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            OwnLibrary library = {g_canonicalize_filename(path, NULL), by_origin};
            g_array_append_val(libraries, library);
            return;
        }
    }
}

GArray *own_libraries(const char *program)
{
    GArray *libraries = g_array_new(false, false, sizeof(OwnLibrary));
    g_array_set_clear_func(libraries, library_clear);
    int fd = open(program, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return libraries;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GString) search_path = g_string_new(NULL);
    read_dynamic(elf, names, search_path);
    g_auto(GStrv) folders = g_strsplit(search_path->str, ":", -1);
    g_autofree char *origin = g_path_get_dirname(program);
    for (guint i = 0; i < names->len; i++)
        find_library(libraries, names->pdata[i], folders, origin);
    elf_end(elf);
    close(fd);
    return libraries;
}
