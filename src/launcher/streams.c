#include "launcher/streams.h"

#include "launcher/wire.h"
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 16, MAX_FINAL_READS = 64 };

typedef struct {
    int ends[2];
    size_t size;
    char buffer[BUFFER_SIZE];
} Stream;

static Stream streams[STREAM_COUNT];

bool streams_open(void)
{
    for (int kind = 0; kind < STREAM_COUNT; kind++)
        if (pipe2(streams[kind].ends, O_CLOEXEC) != 0 ||
            fcntl(streams[kind].ends[0], F_SETFL, O_NONBLOCK) != 0)
            return false;
    return true;
}

int stream_write_end(StreamKind kind)
{
    return streams[kind].ends[1];
}

void streams_watch(struct pollfd watches[STREAM_COUNT])
{
    for (int kind = 0; kind < STREAM_COUNT; kind++)
        watches[kind] = (struct pollfd){streams[kind].ends[0], POLLIN, 0};
}

/* Sends captured output on; of the other streams, keeps the end. */
static void make_room(StreamKind kind)
{
    Stream *stream = &streams[kind];
    size_t kept = 0;
    if (kind != STREAM_OUTPUT && kind != STREAM_CHANNEL)
        kept = MIN(stream->size, ERROR_TAIL_SIZE);
    else if (stream->size > 0)
        wire_send(kind == STREAM_OUTPUT ? FRAME_OUTPUT : FRAME_CHANNEL, stream->buffer,
                  stream->size);
    memmove(stream->buffer, stream->buffer + stream->size - kept, kept);
    stream->size = kept;
}

static void read_some(StreamKind kind)
{
    Stream *stream = &streams[kind];
    ssize_t got = read(stream->ends[0], stream->buffer + stream->size, BUFFER_SIZE - stream->size);
    stream->size += MAX(got, 0);
    if (stream->size > BUFFER_SIZE / 2)
        make_room(kind);
}

void streams_read(const struct pollfd watches[STREAM_COUNT])
{
    for (int kind = 0; kind < STREAM_COUNT; kind++)
        if (watches[kind].revents)
            read_some(kind);
}

void streams_finish(void)
{
    struct pollfd watches[STREAM_COUNT];
    streams_watch(watches);
    for (int i = 0; i < MAX_FINAL_READS && poll(watches, STREAM_COUNT, 0) > 0; i++)
        streams_read(watches);
    make_room(STREAM_OUTPUT);
    make_room(STREAM_CHANNEL);
}

size_t stream_take_tail(StreamKind kind, char *tail)
{
    make_room(kind);
    size_t size = streams[kind].size;
    memcpy(tail, streams[kind].buffer, size);
    streams[kind].size = 0;
    return size;
}
