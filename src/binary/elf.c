/* Opens an ELF file, checks it and reads its sections. */
#include "binary/debug.h"
#include "binary/load.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

Elf_Scn *elf_section_of_type(Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    return NULL;
}

static bool check_header(Elf *elf, const char *path, size_t size, GElf_Ehdr *header, GError **error)
{
    if (elf && elf_kind(elf) == ELF_K_AR)
        return fail(error, "%s is an archive; unpack it with `ar x` and compare its members", path);
    if (!elf || !gelf_getehdr(elf, header))
        return fail(error, "%s is not an ELF file, or is cut short", path);
    if ((header->e_machine != EM_X86_64 && header->e_machine != EM_AARCH64) ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_ident[EI_DATA] != ELFDATA2LSB)
        return fail(error, "%s is for another architecture; only x86-64 and AArch64 are supported",
                    path);
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN && header->e_type != ET_REL)
        return fail(error, "%s is not an executable, shared library or object file", path);
    if (header->e_shoff == 0)
        return fail(error, "%s has no section table; it may be packed or over-stripped", path);
    if (header->e_shoff > size ||
        MAX(header->e_shnum, 1) * sizeof(Elf64_Shdr) > size - header->e_shoff)
        return fail(error, "%s is truncated: its section table lies past its end", path);
    return true;
}

static bool is_linkers_own(const char *name, GElf_Word type)
{
    bool holds_data = type == SHT_PROGBITS || type == SHT_INIT_ARRAY || type == SHT_FINI_ARRAY ||
                      type == SHT_PREINIT_ARRAY;
    return !holds_data || g_str_has_prefix(name, ".eh_frame") || g_str_equal(name, ".sframe") ||
           g_str_has_prefix(name, ".gcc_except_table") || g_str_equal(name, ".interp");
}

static SectionKind section_kind(const char *name, const GElf_Shdr *header)
{
    if (header->sh_flags & SHF_EXECINSTR)
        return g_str_has_prefix(name, ".plt") || g_str_equal(name, ".iplt") ? SECTION_STUBS
                                                                            : SECTION_CODE;
    if (header->sh_type == SHT_NOBITS)
        return SECTION_VARIABLE;
    if (is_linkers_own(name, header->sh_type))
        return SECTION_LINKER;
    if (g_str_equal(name, ".got") || g_str_equal(name, ".got.plt"))
        return SECTION_GOT;
    bool constant = !(header->sh_flags & SHF_WRITE) || g_str_has_prefix(name, ".data.rel.ro");
    return constant ? SECTION_CONSTANT : SECTION_VARIABLE;
}

/* Sections of an object file lie far enough apart that an index off either end meets nothing. */
static uint64_t place_section(const Loader *loader, const GElf_Shdr *header, uint64_t *next)
{
    enum { GAP = 1 << 13 };
    if (!loader->binary->is_object)
        return header->sh_addr +
               (header->sh_flags & SHF_TLS ? TLS_BASE - loader->tls_image.address : 0);
    uint64_t address = (*next + 2 * (uint64_t)GAP) & ~(uint64_t)(GAP - 1);
    *next = address + header->sh_size;
    return address;
}

/* Reads the file's bytes, without keeping it mapped: mapped pages could not be placed afresh. */
typedef struct {
    int fd;
    const uint8_t *memory;
    size_t size, unread;
} Source;

static bool read_section(Binary *binary, Source *source, Section *section)
{
    if (section->offset > source->size || section->size > source->size - section->offset ||
        section->size > source->unread)
        return false;
    source->unread -= section->size;
    section->data = g_malloc(section->size);
    g_ptr_array_add(binary->buffers, section->data);
    if (source->memory)
        return memcpy(section->data, source->memory + section->offset, section->size);
    for (size_t done = 0; done < section->size;) {
        ssize_t got = pread(source->fd, section->data + done, section->size - done,
                            (off_t)(section->offset + done));
        if (got <= 0)
            return false;
        done += got;
    }
    return true;
}

static bool marks_rust_or_go(Elf_Scn *section, const char *name)
{
    const Elf_Data *comment = g_str_equal(name, ".comment") ? elf_rawdata(section, NULL) : NULL;
    return g_str_equal(name, ".go.buildinfo") ||
           (comment && comment->d_buf && memmem(comment->d_buf, comment->d_size, "rustc", 5));
}

/* Before anything is read. The limits keep a Side's indexes within 32 bits. */
static bool check_size(Elf *elf, const char *path, GError **error)
{
    enum { MOST_CODE_MIB = 512, MOST_DATA_MIB = 2048 };
    uint64_t sizes[2] = {0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
            header.sh_type != SHT_NOBITS)
            sizes[!(header.sh_flags & SHF_EXECINSTR)] += header.sh_size % TLS_SIZE;
    if (sizes[0] >> 20 >= MOST_CODE_MIB || sizes[1] >> 20 >= MOST_DATA_MIB)
        return fail(error, "%s is too large: the limits are %d MiB of code and %d MiB of data",
                    path, MOST_CODE_MIB, MOST_DATA_MIB);
    return true;
}

static bool load_sections(Loader *loader, Source *source, GError **error)
{
    Binary *binary = loader->binary;
    size_t names = 0;
    uint64_t next = 0, next_tls = TLS_BASE;
    elf_getshdrstrndx(loader->elf, &names);
    for (size_t i = 1; i < loader->section_count; i++) {
        GElf_Shdr header;
        const char *name = NULL;
        if (gelf_getshdr(elf_getscn(loader->elf, i), &header))
            name = elf_strptr(loader->elf, names, header.sh_name);
        if (!name || header.sh_size >= TLS_SIZE || header.sh_addr >= UINT64_MAX - TLS_SIZE ||
            (header.sh_type != SHT_NOBITS && header.sh_offset + header.sh_size > source->size))
            return fail(error, "%s is truncated or damaged at section %zu", binary->path, i);
        binary->has_counted_strings |= marks_rust_or_go(elf_getscn(loader->elf, i), name);
        if (!(header.sh_flags & SHF_ALLOC))
            continue;
        bool is_tls = header.sh_flags & SHF_TLS;
        loader->section_addresses[i] = place_section(loader, &header, is_tls ? &next_tls : &next);
        if (g_str_equal(name, ".tm_clone_table") && header.sh_size == 0)
            binary->clone_table = loader->section_addresses[i];
        if (header.sh_size == 0)
            continue;
        Section section = {loader->section_addresses[i],
                           header.sh_size,
                           header.sh_offset,
                           .name = g_string_chunk_insert(binary->strings, name),
                           .kind = section_kind(name, &header),
                           .index = i,
                           .type = header.sh_type};
        if (header.sh_type == SHT_NOBITS && section.kind <= SECTION_STUBS)
            return fail(error, "%s holds only debug information; give the program itself",
                        binary->path);
        if (header.sh_type != SHT_NOBITS && !read_section(binary, source, &section))
            return fail(error, "%s is truncated or damaged in %s", binary->path, name);
        g_array_append_val(binary->sections, section);
    }
    g_array_sort(binary->sections, by_address);
    return true;
}

/* Drepper, "ELF Handling For Thread-Local Storage": the variables end at the thread pointer on
 * x86-64, and follow a 16-byte control block on AArch64. */
static void load_tls_layout(Loader *loader)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(loader->elf, i, &segment); i++) {
        if (segment.p_type != PT_TLS)
            continue;
        loader->tls_image = (Span){segment.p_vaddr, segment.p_filesz};
        uint64_t align = CLAMP(segment.p_align, 1, 1 << 20);
        uint64_t size = loader->binary->arch == ARCH_X86_64 ? segment.p_memsz % TLS_SIZE : 16;
        int64_t rounded = (int64_t)((size + align - 1) / align * align);
        loader->binary->tls_shift = loader->binary->arch == ARCH_X86_64 ? rounded : -rounded;
    }
}

static bool check_has_code(const Binary *binary, Elf *elf, GError **error)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL;
         !binary->functions->len && (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && g_str_has_prefix(name, ".gnu.lto_"))
            return fail(error,
                        "%s was compiled with -flto and holds no machine code yet; "
                        "compare the linked programs",
                        binary->path);
    }
    return true;
}

static Binary *load(Elf *elf, const char *path, Source source, GError **error)
{
    GElf_Ehdr header;
    if (!check_header(elf, path, source.size, &header, error))
        return NULL;
    g_autoptr(Binary) binary =
        image_new(path, header.e_machine == EM_X86_64 ? ARCH_X86_64 : ARCH_AARCH64);
    binary->is_object = header.e_type == ET_REL;
    binary->is_fixed = header.e_type == ET_EXEC;
    binary->entry = header.e_entry;

    Loader loader = {binary, elf};
    if (elf_getshdrnum(elf, &loader.section_count) != 0 || loader.section_count == 0) {
        (void)fail(error, "%s is truncated or damaged in its section table", path);
        return NULL;
    }
    g_autofree uint64_t *addresses = g_new0(uint64_t, loader.section_count);
    loader.section_addresses = addresses;
    source.unread = source.size;
    load_tls_layout(&loader);
    if (!check_size(elf, path, error) || !load_sections(&loader, &source, error))
        return NULL;

    g_autoptr(Elf) debug_file = source.memory ? NULL : debug_file_find(binary, elf);
    bool stripped = !elf_section_of_type(elf, SHT_SYMTAB);
    load_symbols(&loader, stripped ? debug_file : elf);
    load_pointers(&loader);
    load_frames(&loader);
    load_functions(&loader);
    image_finish(binary);
    return check_has_code(binary, elf, error) ? g_steal_pointer(&binary) : NULL;
}

Binary *binary_open(const char *path, GError **error)
{
    struct stat status;
    Binary *binary = NULL;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat(fd, &status) != 0) {
        error_set_errno(error, "cannot read %s", path);
    } else if (!S_ISREG(status.st_mode)) {
        (void)fail(error, "%s is %s, not an ELF file", path,
                   S_ISDIR(status.st_mode) ? "a folder" : "a pipe or a device");
    } else {
        elf_version(EV_CURRENT);
        g_autoptr(Elf) elf = elf_begin(fd, ELF_C_READ, NULL);
        binary = load(elf, path, (Source){fd, .size = status.st_size}, error);
    }
    if (fd >= 0)
        close(fd);
    return binary;
}

Binary *binary_from_memory(const char *name, const void *data, size_t size, GError **error)
{
    g_autofree uint8_t *copy = g_memdup2(data, size);
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_memory((char *)copy, size);
    return load(elf, name, (Source){-1, copy, size}, error);
}
