/* Finds separate debug files where GDB does, but never over the network. */
#include "binary/debug.h"
#include "binary/load.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

static char *const *debug_folders;

void binary_set_debug_folders(char *const *folders)
{
    debug_folders = folders;
}

static GPtrArray *candidates(const char *path, const char *id, const char *link)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *home = g_path_get_dirname(real ? real : path);
    g_autofree char *hidden = g_build_filename(home, ".debug", NULL);
    g_autofree char *mirror = g_build_filename("/usr/lib/debug", home, NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    for (char *const *folder = debug_folders; folder && *folder; folder++)
        g_ptr_array_add(folders, *folder);
    const char *usual[] = {home, hidden, "/usr/lib/debug", mirror};
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        g_ptr_array_add(folders, (char *)usual[i]);

    for (guint i = 0; i < folders->len; i++) {
        const char *folder = folders->pdata[i];
        if (id)
            g_ptr_array_add(paths,
                            g_strdup_printf("%s/.build-id/%.2s/%s.debug", folder, id, id + 2));
        if (link)
            g_ptr_array_add(paths, g_build_filename(folder, link, NULL));
    }
    if (id)
        g_ptr_array_add(paths, g_strconcat(path, ".debug", NULL));
    return paths;
}

/* A debug file left from another build would give every function a wrong name. */
static bool belongs(Elf *debug, const char *id, GElf_Word checksum)
{
    if (elf_kind(debug) != ELF_K_ELF || !elf_section_of_type(debug, SHT_SYMTAB))
        return false;
    if (id) {
        g_autofree char *its_id = elf_build_id(debug);
        return g_strcmp0(id, its_id) == 0;
    }
    size_t size;
    const char *bytes = elf_rawfile(debug, &size);
    return bytes && crc32_z(0, (const Bytef *)bytes, size) == checksum;
}

Elf *debug_file_find(Binary *binary, Elf *elf)
{
    if (elf_section_named(elf, ".debug_info")) {
        binary->debug_path = g_canonicalize_filename(binary->path, NULL);
        return NULL;
    }
    GElf_Word checksum = 0;
    g_autofree char *id = elf_build_id(elf);
    g_autoptr(GPtrArray) paths =
        candidates(binary->path, id, dwelf_elf_gnu_debuglink(elf, &checksum));
    for (guint i = 0; i < paths->len; i++) {
        int fd = open(paths->pdata[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd < 0)
            continue;
        g_autoptr(Elf) debug = elf_begin(fd, ELF_C_READ_MMAP, NULL);
        bool usable = debug && elf_cntl(debug, ELF_C_FDREAD) == 0;
        close(fd);
        if (usable && belongs(debug, id, checksum)) {
            binary->debug_path = g_canonicalize_filename(paths->pdata[i], NULL);
            return g_steal_pointer(&debug);
        }
    }
    return NULL;
}
