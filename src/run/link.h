/* Our end of the connection to a launcher: whole frames out and in. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "launcher/protocol.h"

typedef struct {
    int to_fd, from_fd;
    GByteArray *received;
    size_t consumed;
    bool lost;
} Link;

typedef struct {
    FrameType type;
    Cursor payload; /* lasts until the next link_receive() */
} Frame;

Link link_open(int to_fd, int from_fd);
void link_close(Link *link);

/* A failure to send or receive, or a malformed frame, sets `lost` for good. */
void link_send(Link *link, FrameType type, const void *payload, size_t size);

/* Reads once, blocking if nothing has arrived. */
void link_receive(Link *link);

/* Takes the next whole frame of those received. */
bool link_next(Link *link, Frame *frame);
