#include "profile/images.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define VDSO_PATH "[vdso]"

/* Files are read, never mapped: a mapping would pin the pages that fresh placement must move. */
struct Image {
    char *path;
    char *stamp;  /* see stamp_of() */
    int fd;       /* -1 for the vDSO */
    void *memory; /* the vDSO's bytes */
    size_t size;
    uLong checksum; /* as it was opened; a --prepare command may overwrite it for the other side */
    Elf *elf;
    GArray *segments; /* of GElf_Phdr, the loadable ones */
    Dwarf_CFI *eh_frame;
    Dwarf *dwarf;      /* only for .debug_frame */
    GHashTable *rules; /* address to Dwarf_Frame or NULL */
    Binary *binary;
    bool binary_tried;
};

struct Images {
    GPtrArray *all;
    GHashTable *by_stamp; /* to an Image or NULL */
};

static void image_free(Image *image)
{
    g_hash_table_unref(image->rules);
    if (image->binary)
        binary_free(image->binary);
    if (image->eh_frame)
        dwarf_cfi_end(image->eh_frame);
    dwarf_end(image->dwarf);
    elf_end(image->elf);
    if (image->fd >= 0)
        close(image->fd);
    g_array_unref(image->segments);
    g_free(image->memory);
    g_free(image->stamp);
    g_free(image->path);
    g_free(image);
}

Images *images_new(void)
{
    elf_version(EV_CURRENT);
    Images *images = g_new(Images, 1);
    images->all = g_ptr_array_new_with_free_func((GDestroyNotify)image_free);
    images->by_stamp = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return images;
}

void images_free(Images *images)
{
    g_hash_table_unref(images->by_stamp);
    g_ptr_array_unref(images->all);
    g_free(images);
}

/* Text that changes whenever the file at `path` does; NULL unless it is a regular file. */
static char *stamp_of(const char *path, size_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    *size = (size_t)status.st_size;
    return g_strdup_printf("%ju %ju %zu %jd.%ld %s", (uintmax_t)status.st_dev,
                           (uintmax_t)status.st_ino, *size, (intmax_t)status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec, path);
}

static Image *image_new(const char *path, int fd, size_t size)
{
    Image *image = g_new0(Image, 1);
    image->path = g_strdup(path);
    image->fd = fd;
    image->size = size;
    image->segments = g_array_new(false, false, sizeof(GElf_Phdr));
    image->rules = g_hash_table_new_full(NULL, NULL, NULL, free);
    return image;
}

/* Takes the Image, whose `elf` has been opened. */
static Image *images_keep(Images *images, Image *image)
{
    size_t count = 0;
    if (elf_kind(image->elf) != ELF_K_ELF || elf_getphdrnum(image->elf, &count) != 0) {
        image_free(image);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(image->elf, (int)i, &segment) && segment.p_type == PT_LOAD)
            g_array_append_val(image->segments, segment);
    }
    g_ptr_array_add(images->all, image);
    return image;
}

/* Every process has the same vDSO, so ours serves. */
static Image *open_vdso(Images *images)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    Image *image =
        image_new(VDSO_PATH, -1, header->e_shoff + header->e_shnum * header->e_shentsize);
    image->memory = g_memdup2(header, image->size);
    image->elf = elf_memory(image->memory, image->size);
    return images_keep(images, image);
}

static uLong checksum_of(int fd)
{
    Bytef block[1 << 15];
    uLong checksum = 0;
    for (ssize_t size; (size = read(fd, block, sizeof block)) > 0;)
        checksum = crc32(checksum, block, (uInt)size);
    return checksum;
}

bool image_same_bytes(const Image *first, const Image *second)
{
    return first->size == second->size && first->checksum == second->checksum;
}

static Image *find_twin(const Images *images, const Image *image)
{
    for (guint i = 0; i < images->all->len; i++) {
        Image *other = images->all->pdata[i];
        if (image_same_bytes(other, image) && g_str_equal(image_name(other), image_name(image)))
            return other;
    }
    return NULL;
}

/* Whether its path still leads to the file that was opened. */
static bool image_is_intact(const Image *image)
{
    size_t size;
    g_autofree char *stamp = stamp_of(image->path, &size);
    return g_strcmp0(stamp, image->stamp) == 0;
}

static Image *open_file(Images *images, const char *path, const char *stamp, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    Image *image = image_new(path, fd, size);
    image->checksum = checksum_of(fd);
    Image *twin = find_twin(images, image);
    if (twin) {
        image_free(image);
        return twin;
    }
    image->stamp = g_strdup(stamp);
    image->elf = elf_begin(fd, ELF_C_READ, NULL);
    return images_keep(images, image);
}

Image *images_open(Images *images, const char *path)
{
    bool vdso = g_str_equal(path, VDSO_PATH);
    size_t size = 0;
    g_autofree char *stamp = vdso ? g_strdup(path) : path[0] == '/' ? stamp_of(path, &size) : NULL;
    if (!stamp)
        return NULL;
    gpointer image;
    if (!g_hash_table_lookup_extended(images->by_stamp, stamp, NULL, &image)) {
        image = vdso ? open_vdso(images) : open_file(images, path, stamp, size);
        g_hash_table_insert(images->by_stamp, g_steal_pointer(&stamp), image);
    }
    return image;
}

const char *image_name(const Image *image)
{
    const char *slash = strrchr(image->path, '/');
    return slash ? slash + 1 : image->path;
}

static Binary *read_binary(const Image *image)
{
    if (image->memory)
        return binary_from_memory(image->path, image->memory, image->size, NULL);
    /* By its own path while it can, because a debug file may lie beside it. */
    g_autofree char *kept = g_strdup_printf("/proc/self/fd/%d", image->fd);
    return binary_open(image_is_intact(image) ? image->path : kept, NULL);
}

Binary *image_binary(Image *image)
{
    if (!image->binary_tried)
        image->binary = read_binary(image);
    image->binary_tried = true;
    return image->binary;
}

bool image_address_of_offset(const Image *image, guint64 offset, guint64 *address)
{
    for (guint i = 0; i < image->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(image->segments, GElf_Phdr, i);
        if (offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

static Dwarf_Frame *look_up_rules(Image *image, guint64 address)
{
    Dwarf_Frame *rules = NULL;
    if (image->eh_frame && dwarf_cfi_addrframe(image->eh_frame, address, &rules) == 0)
        return rules;
    Dwarf_CFI *debug_frame = image->dwarf ? dwarf_getcfi(image->dwarf) : NULL;
    if (debug_frame && dwarf_cfi_addrframe(debug_frame, address, &rules) == 0)
        return rules;
    return NULL;
}

static bool has_section(Elf *elf, const char *name)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return false;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0)
            return true;
    }
    return false;
}

Dwarf_Frame *image_frame_rules(Image *image, guint64 address)
{
    if (g_hash_table_size(image->rules) == 0) {
        image->eh_frame = dwarf_getcfi_elf(image->elf);
        if (has_section(image->elf, ".debug_frame"))
            image->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
    }
    gpointer rules;
    if (!g_hash_table_lookup_extended(image->rules, (gpointer)address, NULL, &rules)) {
        rules = look_up_rules(image, address);
        g_hash_table_insert(image->rules, (gpointer)address, rules);
    }
    return rules;
}
