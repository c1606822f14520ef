#include "run/courier.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "base/units.h"
#include "launcher/files.h"
#include "run/link.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PART_SIZE = 1 << 20 };

struct Courier {
    Link link;
    char *root;
    GHashTable *sent;
    double bytes;
};

Courier *courier_new(const Via *via)
{
    Courier *courier = g_new(Courier, 1);
    *courier = (Courier){.link = link_open(fcntl(via->to_fd, F_DUPFD_CLOEXEC, 0),
                                           fcntl(via->from_fd, F_DUPFD_CLOEXEC, 0)),
                         .root = g_strconcat(via->folder, "/files", NULL),
                         .sent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return courier;
}

void courier_free(Courier *courier)
{
    if (!courier)
        return;
    link_close(&courier->link);
    g_hash_table_unref(courier->sent);
    g_free(courier->root);
    g_free(courier);
}

const char *courier_root(const Courier *courier)
{
    return courier->root;
}

static gint64 modified_ns(const struct stat *status)
{
    return status->st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + status->st_mtim.tv_nsec;
}

static void store(Courier *courier, const char *path, StoreRequest request, const char *data,
                  size_t size)
{
    g_autoptr(GString) payload = g_string_new_len((const char *)&request, sizeof request);
    g_string_append_printf(payload, "%s%s%c", courier->root, path, '\0');
    g_string_append_len(payload, data, (gssize)size);
    link_send(&courier->link, (FrameType)FRAME_STORE, payload->str, payload->len);
}

static bool is_new(Courier *courier, const char *path)
{
    return g_hash_table_add(courier->sent, g_strdup(path));
}

void courier_make_folder(Courier *courier, const char *path)
{
    if (is_new(courier, path))
        store(courier, path, (StoreRequest){.mode = S_IFDIR}, "", 0);
}

void courier_make_link(Courier *courier, const char *path, const char *target)
{
    if (is_new(courier, path))
        store(courier, path, (StoreRequest){.mode = S_IFLNK}, target, strlen(target));
}

static bool send_parts(Courier *courier, const char *path, int fd, GError **error)
{
    struct stat status;
    fstat(fd, &status);
    StoreRequest request = {.mode = status.st_mode, .modified_ns = modified_ns(&status)};
    g_autofree char *part = g_malloc(PART_SIZE);
    ssize_t size;
    do {
        if ((size = TEMP_FAILURE_RETRY(read(fd, part, PART_SIZE))) < 0)
            return fail_errno(error, "cannot read %s", path);
        store(courier, path, request, part, size);
        request.offset += size;
        courier->bytes += (double)size;
        if (progress_due())
            progress_show("Sent %s to the far end", format_bytes(courier->bytes).text);
    } while (size > 0 && request.offset < (guint64)status.st_size && !courier->link.lost &&
             !interrupt_requested());
    return interrupt_check(error);
}

bool courier_send_file(Courier *courier, const char *path, GError **error)
{
    if (!is_new(courier, path))
        return true;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail_errno(error, "cannot read %s", path);
    bool sent = send_parts(courier, path, fd, error);
    close(fd);
    return sent;
}

static InspectReply inspect(Courier *courier, const char *path)
{
    Link *link = &courier->link;
    link_send(link, (FrameType)FRAME_INSPECT, path, strlen(path));
    Frame frame = {0};
    while (!link->lost && !link_next(link, &frame)) {
        struct pollfd watches[] = {{link->from_fd, POLLIN, 0}, {interrupt_fd(), POLLIN, 0}};
        /* After Ctrl-C, a far end that still answers is needed for --cleanup. */
        bool stopping = interrupt_requested();
        if (poll(watches, stopping ? 1 : 2, stopping ? 2000 : -1) == 0)
            link->lost = true;
        else if (watches[0].revents)
            link_receive(link);
    }
    InspectReply reply = {0};
    const void *bytes = link->lost ? NULL : cursor_bytes(&frame.payload, sizeof reply);
    link->lost = !bytes || frame.type != (FrameType)FRAME_INSPECTED;
    if (!link->lost)
        memcpy(&reply, bytes, sizeof reply);
    return reply;
}

bool courier_flush(Courier *courier, GError **error)
{
    InspectReply reply = inspect(courier, "");
    progress_clear();
    if (courier->link.lost)
        return interrupt_check(error) && fail(error, "the connection was lost");
    errno = (int)reply.store_errno;
    return !reply.store_errno || fail_errno(error, "cannot store files in %s", courier->root);
}

/* Others may be changing it meanwhile, so any time of change between our two looks will do. */
FarFile courier_compare(Courier *courier, const char *path)
{
    struct stat before, after;
    bool here = stat(path, &before) == 0;
    InspectReply there = inspect(courier, path);
    if (!here || stat(path, &after) != 0 || !there.inode)
        return FAR_ABSENT;
    bool same =
        there.modified_ns >= modified_ns(&before) && there.modified_ns <= modified_ns(&after);
    /* Reproducible builds give all their files one time. */
    bool alike = S_ISDIR(after.st_mode)
                     ? there.inode == after.st_ino
                     : there.size >= before.st_size && there.size <= after.st_size;
    return same && alike ? FAR_SAME : FAR_OTHER;
}
