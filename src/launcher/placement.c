/* The file is evicted and read again, so its path, its inode and all that a program can see of it
 * stay the same, and no privilege is needed. The kernel would hand back the pages that it has just
 * freed, so a ballast takes those first. */
#include "launcher/placement.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_FOLIO = 2 << 20,
    READAHEAD_LIMIT = 128 << 10, /* the usual most that one piece of advice reads */
    BALLAST_LIMIT = 96 << 20,
    BALLAST_STEP_LIMIT = 16 << 20,
    BALLAST_JITTER = 64 << 10,
    BYTES_PER_BLOCK = 512,
};

/* The part that is loaded: debug information, which can be far larger, follows it. */
static off_t loaded_size(int fd, off_t file_size)
{
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    off_t end = 0;
    if (pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return file_size;
    for (int i = 0; i < header.e_phnum; i++) {
        ssize_t size = pread(fd, &segment, sizeof segment, header.e_phoff + i * sizeof segment);
        if (size == sizeof segment && segment.p_type == PT_LOAD)
            end = MAX(end, (off_t)(segment.p_offset + segment.p_filesz));
    }
    return MIN(file_size, roundup(end, LARGEST_FOLIO));
}

/* The ballast is a memory file that grows at its end and is given back from its start. */
static void ballast_take(off_t size)
{
    static int fd = -1;
    static off_t end;
    if (fd < 0)
        fd = memfd_create("ballast", MFD_CLOEXEC);
    off_t wanted = MIN(size, BALLAST_STEP_LIMIT) + random() % BALLAST_JITTER;
    off_t step = roundup(wanted, getpagesize());
    if (fallocate(fd, 0, end, step) == 0)
        end += step;
    if (end > BALLAST_LIMIT)
        fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, end - BALLAST_LIMIT);
}

/* Linux reports every page as present unless we own the file or may write to it. */
static bool seen_evicted(int fd, off_t size)
{
    size_t pages = howmany(size, getpagesize()), present = 0;
    unsigned char *flags = malloc(pages);
    void *map = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    bool known = flags && map != MAP_FAILED && mincore(map, size, flags) == 0;
    for (size_t i = 0; known && i < pages; i++)
        present += flags[i] & 1;
    munmap(map, size);
    free(flags);
    return known && present <= pages / 2;
}

static off_t bytes_read_from_storage(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_inblock * BYTES_PER_BLOCK;
}

/* Returns how much of it came from storage. Reading on demand would fill large folios, which the
 * ballast cannot hold and so come straight back; advised reading takes single pages. */
static off_t read_again(int fd, off_t size)
{
    off_t before = bytes_read_from_storage();
    posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
    for (off_t offset = 0; offset < size; offset += READAHEAD_LIMIT)
        posix_fadvise(fd, offset, MIN(READAHEAD_LIMIT, size - offset), POSIX_FADV_WILLNEED);
    /* One byte of a page waits for its read. */
    char byte;
    for (off_t offset = 0; offset < size; offset += getpagesize())
        if (pread(fd, &byte, 1, offset) != 1)
            break;
    return bytes_read_from_storage() - before;
}

static bool refresh(int fd, off_t size)
{
    fdatasync(fd); /* dirty pages cannot be evicted */
    posix_fadvise(fd, 0, roundup(size, LARGEST_FOLIO), POSIX_FADV_DONTNEED);
    bool evicted = seen_evicted(fd, size);
    ballast_take(size);
    return read_again(fd, size) >= size / 2 || evicted;
}

/* An interpreter reads a script once, so where it lies does not matter. */
static bool is_script(int fd)
{
    char start[2];
    return pread(fd, start, sizeof start, 0) == sizeof start && memcmp(start, "#!", 2) == 0;
}

bool placement_refresh(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT; /* the command makes it anew each time */
    struct stat status;
    bool regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    off_t size = regular && !is_script(fd) ? loaded_size(fd, status.st_size) : 0;
    bool moved = size == 0 || refresh(fd, size);
    close(fd);
    return moved;
}
