#include "profile/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

bool ring_open(Ring *ring, struct perf_event_attr attributes, pid_t pid, int cpu, size_t size)
{
    ring->size = MAX(size, page_size());
    attributes.size = sizeof attributes;
    attributes.watermark = true;
    attributes.wakeup_watermark = (guint32)(ring->size / 4);
    ring->fd = (int)syscall(SYS_perf_event_open, &attributes, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (ring->fd < 0)
        return false;
    ring->control =
        mmap(NULL, page_size() + ring->size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
    if (ring->control != MAP_FAILED)
        return true;
    close(ring->fd);
    errno = ENOMEM; /* the kernel says EPERM for the limit on locked memory */
    return false;
}

void ring_close(Ring *ring)
{
    munmap(ring->control, page_size() + ring->size);
    close(ring->fd);
}

guint64 ring_count(const Ring *ring)
{
    guint64 count;
    return read(ring->fd, &count, sizeof count) == sizeof count ? count : 0;
}

static void copy_out(const Ring *ring, guint64 position, void *to, size_t size)
{
    const char *data = (const char *)ring->control + page_size();
    size_t offset = position & (ring->size - 1), before_wrap = MIN(size, ring->size - offset);
    memcpy(to, data + offset, before_wrap);
    memcpy((char *)to + before_wrap, data, size - before_wrap);
}

struct perf_event_header *ring_take(Ring *ring)
{
    guint64 tail = ring->control->data_tail;
    if (tail == __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE))
        return NULL;
    struct perf_event_header header;
    copy_out(ring, tail, &header, sizeof header);
    struct perf_event_header *record = g_malloc(header.size);
    copy_out(ring, tail, record, header.size);
    __atomic_store_n(&ring->control->data_tail, tail + header.size, __ATOMIC_RELEASE);
    return record;
}
