#include "run/link.h"

#include <errno.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16 };

Link link_open(int to_fd, int from_fd)
{
    return (Link){.to_fd = to_fd, .from_fd = from_fd, .received = g_byte_array_new()};
}

void link_close(Link *link)
{
    close(link->to_fd);
    if (link->from_fd != link->to_fd)
        close(link->from_fd);
    g_byte_array_unref(link->received);
}

void link_send(Link *link, FrameType type, const void *payload, size_t size)
{
    FrameHeader header = {type, size};
    g_autoptr(GString) frame = g_string_new_len((const char *)&header, sizeof header);
    g_string_append_len(frame, payload, size);
    g_string_append_c(frame, '\n');
    for (size_t sent = 0; !link->lost && sent < frame->len;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(write(link->to_fd, frame->str + sent, frame->len - sent));
        link->lost = count <= 0;
        sent += count;
    }
}

void link_receive(Link *link)
{
    guint8 chunk[READ_SIZE];
    g_byte_array_remove_range(link->received, 0, link->consumed);
    link->consumed = 0;
    ssize_t count = TEMP_FAILURE_RETRY(read(link->from_fd, chunk, sizeof chunk));
    if (count > 0)
        g_byte_array_append(link->received, chunk, count);
    else
        link->lost = true;
}

bool link_next(Link *link, Frame *frame)
{
    Cursor unread = cursor_over(link->received->data, link->received->len);
    cursor_bytes(&unread, link->consumed);
    frame->type = cursor_u32(&unread);
    guint32 size = cursor_u32(&unread);
    frame->payload = cursor_slice(&unread, size);
    bool terminated = cursor_u8(&unread) == '\n';
    if (size > FRAME_MAX_SIZE || (!unread.overrun && !terminated))
        link->lost = true;
    else if (!unread.overrun)
        link->consumed = unread.offset;
    return !unread.overrun && !link->lost;
}
