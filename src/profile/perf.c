/* The sampler behind perf_event_open(2). It uses the CPU clock, so it needs no hardware counters.
 *
 * Each CPU has two events. Stacks are a thousand times the size of hits, so they are taken less
 * often and have rings of their own, whose overflow cannot harm the time of each function. */
#include "base/kernel_files.h"
#include "profile/probe.h"
#include "profile/ring.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

typedef enum { SERIES_HITS, SERIES_STACKS, SERIES_COUNT } Series;

/* Not a whole number, or the two timers would fire together. */
static const double hits_per_stack = 7.37;

enum { SMALLEST_STACK_RING = 4 * UNWIND_STACK_BYTES, DRAIN_MS = 50 };

typedef struct {
    guint64 time_ns;
    Series series;
    struct perf_event_header *header;
} Record;

typedef struct {
    Target *target;
    double periods_s[SERIES_COUNT];
    GArray *rings;   /* the series alternate */
    GArray *pending; /* of Record */
    GHashTable *spaces;
    guint64 taken[SERIES_COUNT], lost[SERIES_COUNT];
} Perf;

/* The kernel throttles events that come near this rate, which it lowers on slow machines. */
static double shortest_period_s(void)
{
    g_autofree char *text = kernel_text("", "/proc/sys/kernel/perf_event_max_sample_rate");
    double rate = kernel_number(text);
    return MAX(20e-6, rate > 0 ? 2 / rate : 0);
}

static struct perf_event_attr attributes_for(const Perf *perf, Series series, bool with_kernel)
{
    bool stacks = series == SERIES_STACKS;
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (guint64)(perf->periods_s[series] * 1e9),
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
                       (stacks ? PERF_SAMPLE_STACK_USER : 0),
        .sample_regs_user = cpu_perf_mask(stacks),
        .sample_stack_user = stacks ? UNWIND_STACK_BYTES : 0,
        .disabled = true,
        .enable_on_exec = true,
        .inherit = true,
        .exclude_kernel = !with_kernel,
        .exclude_hv = true,
        .mmap = !stacks,
        .comm = !stacks,
        .comm_exec = !stacks,
        .task = !stacks,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
    };
}

/* Those that the command could ever run on. A virtual machine may list a hundred CPUs that are not
 * online, and the kernel allows no memory for their rings (perf_mmap in kernel/events/core.c). */
static cpu_set_t reachable_cpus(void)
{
    cpu_set_t own = {0}, all;
    memset(&all, 0xff, sizeof all);
    sched_getaffinity(0, sizeof own, &own);
    sched_setaffinity(0, sizeof all, &all);
    sched_getaffinity(0, sizeof all, &all);
    sched_setaffinity(0, sizeof own, &own);
    return all;
}

/* An inherited event can only be mapped for one CPU at a time. Sets errno on failure. */
static bool open_rings(Perf *perf, const cpu_set_t *cpus, bool with_kernel, size_t stack_ring_size)
{
    g_array_set_size(perf->rings, 0);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        for (Series series = 0; CPU_ISSET(cpu, cpus) && series < SERIES_COUNT; series++) {
            Ring ring;
            size_t size = series == SERIES_STACKS ? stack_ring_size : SMALLEST_STACK_RING;
            if (!ring_open(&ring, attributes_for(perf, series, with_kernel), perf->target->pid, cpu,
                           size))
                return false;
            g_array_append_val(perf->rings, ring);
        }
    }
    return true;
}

static bool open_best_rings(Perf *perf)
{
    cpu_set_t cpus = reachable_cpus();
    size_t size = 2 << 20;
    while (size > SMALLEST_STACK_RING && size * (size_t)CPU_COUNT(&cpus) > (32 << 20))
        size /= 2;
    for (bool with_kernel = true; !open_rings(perf, &cpus, with_kernel, size);) {
        if (errno == ENOMEM && size > SMALLEST_STACK_RING)
            size /= 2;
        else if ((errno == EACCES || errno == EPERM) && with_kernel)
            with_kernel = false;
        else
            return false;
    }
    return true;
}

static void record_clear(Record *record)
{
    g_free(record->header);
}

static void perf_free(void *state)
{
    Perf *perf = state;
    g_array_unref(perf->rings);
    g_array_unref(perf->pending);
    g_hash_table_unref(perf->spaces);
    g_free(perf);
}

static void *perf_attach(Target *target, GError **error)
{
    Perf *perf = g_new0(Perf, 1);
    perf->target = target;
    target->period_s = MAX(target->period_s, shortest_period_s());
    perf->periods_s[SERIES_HITS] = target->period_s;
    perf->periods_s[SERIES_STACKS] = target->period_s * hits_per_stack;
    perf->rings = g_array_new(false, false, sizeof(Ring));
    g_array_set_clear_func(perf->rings, (GDestroyNotify)ring_close);
    perf->pending = g_array_new(false, false, sizeof(Record));
    g_array_set_clear_func(perf->pending, (GDestroyNotify)record_clear);
    perf->spaces = spaces_new();
    if (open_best_rings(perf))
        return perf;
    error_set_errno(error, "perf_event_open is not available");
    perf_free(perf);
    return NULL;
}

static Cursor body_of(const struct perf_event_header *header)
{
    return cursor_over(header + 1, header->size - sizeof *header);
}

static void read_sample(Perf *perf, const Record *record)
{
    Cursor body = body_of(record->header);
    Hit hit = {.time_ns = record->time_ns, .seconds = (float)perf->periods_s[record->series]};
    hit.in_kernel = (record->header->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    hit.pid = cursor_u32(&body);
    hit.tid = cursor_u32(&body);
    cursor_u64(&body); /* the time */
    perf->taken[record->series]++;
    if (cursor_u64(&body) == PERF_SAMPLE_REGS_ABI_NONE)
        return;
    Registers registers = cpu_read_perf(&body, record->series == SERIES_STACKS);
    Space *space = spaces_get(perf->spaces, perf->target, hit.pid);
    if (record->series == SERIES_HITS) {
        target_add_hit(perf->target, space, hit, &registers);
        return;
    }
    guint64 room = cursor_u64(&body);
    const void *stack = cursor_bytes(&body, room);
    guint64 filled = cursor_u64(&body);
    target_add_stack(perf->target, space, hit, &registers, stack, MIN(filled, room));
}

static void read_mapping(Perf *perf, Cursor body)
{
    guint32 pid = cursor_u32(&body);
    cursor_u32(&body); /* the thread */
    guint64 start = cursor_u64(&body);
    guint64 size = cursor_u64(&body);
    guint64 offset = cursor_u64(&body);
    const char *path = cursor_string(&body);
    space_map(spaces_get(perf->spaces, perf->target, pid), start, size, offset, path);
}

static void read_fork(Perf *perf, Cursor body)
{
    guint32 pid = cursor_u32(&body);
    guint32 parent = cursor_u32(&body);
    perf->target->recording->threads++;
    if (pid != parent)
        g_hash_table_insert(perf->spaces, GUINT_TO_POINTER(pid),
                            space_copy(spaces_get(perf->spaces, perf->target, parent)));
}

static void read_record(Perf *perf, const Record *record)
{
    Cursor body = body_of(record->header);
    switch (record->header->type) {
    case PERF_RECORD_SAMPLE:
        read_sample(perf, record);
        break;
    case PERF_RECORD_MMAP:
        read_mapping(perf, body);
        break;
    case PERF_RECORD_FORK:
        read_fork(perf, body);
        break;
    case PERF_RECORD_COMM:
        if (record->header->misc & PERF_RECORD_MISC_COMM_EXEC) {
            g_hash_table_remove(perf->spaces, GUINT_TO_POINTER(cursor_u32(&body)));
            perf->target->recording->programs++;
        }
        break;
    case PERF_RECORD_LOST:
        cursor_u64(&body); /* the event */
        perf->lost[record->series] += cursor_u64(&body);
        break;
    default:
        break;
    }
}

/* A sample has its time after the two IDs; any other record ends with it. */
static guint64 time_of(const struct perf_event_header *header)
{
    Cursor body = body_of(header);
    cursor_bytes(&body, header->type == PERF_RECORD_SAMPLE ? 8 : body.size - 8);
    return cursor_u64(&body);
}

static int compare_times(const void *a, const void *b)
{
    guint64 first = ((const Record *)a)->time_ns, second = ((const Record *)b)->time_ns;
    return (first > second) - (first < second);
}

/* A mapping may be in another CPU's ring than the samples in it, so records are put in time order,
 * and those after `settled_ns` wait for any that are still being written. */
static void drain(Perf *perf, guint64 settled_ns)
{
    for (guint i = 0; i < perf->rings->len; i++) {
        struct perf_event_header *header;
        while ((header = ring_take(&g_array_index(perf->rings, Ring, i)))) {
            Record record = {time_of(header), i % SERIES_COUNT, header};
            g_array_append_val(perf->pending, record);
        }
    }
    g_array_sort(perf->pending, compare_times);
    guint done = 0;
    const Record *records = (const Record *)perf->pending->data;
    while (done < perf->pending->len && records[done].time_ns <= settled_ns)
        read_record(perf, &records[done++]);
    g_array_remove_range(perf->pending, 0, done);
}

static void make_up_for_lost(GArray *series, guint64 taken, guint64 lost)
{
    for (guint i = 0; lost > 0 && i < series->len; i++)
        g_array_index(series, Hit, i).seconds *= (float)(taken + lost) / (float)taken;
}

static void perf_follow(void *state)
{
    Perf *perf = state;
    guint count = perf->rings->len;
    g_autofree struct pollfd *watched = g_new(struct pollfd, count);
    for (guint i = 0; i < count; i++)
        watched[i] = (struct pollfd){g_array_index(perf->rings, Ring, i).fd, POLLIN};

    /* An event hangs up when its process and all that inherited it are gone. */
    for (guint open = count; open > 0 && !g_atomic_int_get(&perf->target->ended);) {
        poll(watched, count, DRAIN_MS);
        for (guint i = 0; i < count; i++) {
            if (watched[i].revents & POLLHUP) {
                watched[i].fd = -1;
                open--;
            }
        }
        drain(perf, monotonic_ns() - 1000000);
    }
    drain(perf, G_MAXUINT64);
    Recording *recording = perf->target->recording;
    perf->target->watched_s = 0;
    for (guint i = SERIES_HITS; i < count; i += SERIES_COUNT)
        perf->target->watched_s += (double)ring_count(&g_array_index(perf->rings, Ring, i)) / 1e9;
    make_up_for_lost(recording->hits, perf->taken[SERIES_HITS], perf->lost[SERIES_HITS]);
    make_up_for_lost(recording->stacks, perf->taken[SERIES_STACKS], perf->lost[SERIES_STACKS]);
}

const Probe probe_perf = {perf_attach, perf_follow, perf_free};
