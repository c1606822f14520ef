/* The pipes that commands write to, emptied while they run so that none of them blocks. */
#pragma once

#include "launcher/protocol.h"
#include <poll.h>
#include <stddef.h>

typedef enum {
    STREAM_ERRORS,
    STREAM_SPARED_ERRORS, /* of commands whose leftovers live on, and may write at any time */
    STREAM_DROPPED,
    STREAM_OUTPUT,
    STREAM_CHANNEL,
    STREAM_COUNT
} StreamKind;

bool streams_open(void);
int stream_write_end(StreamKind kind);

void streams_watch(struct pollfd watches[STREAM_COUNT]);
void streams_read(const struct pollfd watches[STREAM_COUNT]);

/* Reads what is left, and sends on all captured output. */
void streams_finish(void);

/* Moves the last ERROR_TAIL_SIZE bytes of the stream to `tail`, and returns their number. */
size_t stream_take_tail(StreamKind kind, char *tail);
