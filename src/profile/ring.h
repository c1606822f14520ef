/* One perf event and the ring buffer that the kernel writes its records to. */
#pragma once

#include "base/error.h"
#include <linux/perf_event.h>
#include <sys/types.h>

typedef struct {
    int fd;
    struct perf_event_mmap_page *control;
    size_t size; /* of the data, which follow the control page */
} Ring;

/* `size` is a power of two. Sets errno on failure, and leaves nothing open. */
bool ring_open(Ring *ring, struct perf_event_attr attributes, pid_t pid, int cpu, size_t size);
void ring_close(Ring *ring);

/* The event's total, with that of the processes and threads that inherited it. */
guint64 ring_count(const Ring *ring);

/* A copy of the next record, header included, or NULL. */
struct perf_event_header *ring_take(Ring *ring);
