#include "launcher/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

static int in = -1, out = -1;

/* Moves the descriptor out of the commands' way. Standard ones are left open on /dev/null. */
static int take(int fd)
{
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, CHANNEL_FD + 1);
    int null = open("/dev/null", O_RDWR);
    dup3(null, fd, fd > STDERR_FILENO ? O_CLOEXEC : 0);
    close(null);
    return moved;
}

void wire_open(int in_fd, int out_fd)
{
    in = take(in_fd);
    out = out_fd == in_fd ? in : take(out_fd);
}

int wire_fd(void)
{
    return in;
}

static void read_all(char *buffer, size_t size)
{
    while (size > 0) {
        ssize_t got = TEMP_FAILURE_RETRY(read(in, buffer, size));
        if (got <= 0)
            exit(0);
        buffer += got;
        size -= got;
    }
}

char *wire_receive(FrameHeader *header)
{
    read_all((char *)header, sizeof *header);
    char *payload = header->size <= FRAME_MAX_SIZE ? malloc(header->size + 1) : NULL;
    if (!payload)
        exit(1);
    read_all(payload, header->size + 1);
    payload[header->size] = '\0';
    return payload;
}

void wire_send(FrameType type, const void *payload, size_t size)
{
    FrameHeader header = {type, size};
    struct iovec parts[] = {{&header, sizeof header}, {(void *)payload, size}, {"\n", 1}};
    for (struct iovec *part = parts, *end = parts + 3; part < end;) {
        ssize_t written = TEMP_FAILURE_RETRY(writev(out, part, end - part));
        if (written < 0)
            exit(0);
        for (; part < end && (size_t)written >= part->iov_len; part++)
            written -= part->iov_len;
        if (part < end)
            *part = (struct iovec){(char *)part->iov_base + written, part->iov_len - written};
    }
}
