/* Requests about files, with which whyslower fills a folder on another machine. They travel in the
 * frames of protocol.h. */
#pragma once

#include "launcher/protocol.h"

enum {
    /* To the launcher. */
    FRAME_STORE = 64, /* StoreRequest, the path as a C string, then data or a link's target */
    FRAME_INSPECT,    /* a path; answered once all that came before is stored */
    /* From the launcher. */
    FRAME_INSPECTED, /* InspectReply */
};

typedef struct {
    uint64_t offset;
    int64_t modified_ns;
    uint32_t mode; /* of a regular file, a folder or a link */
    uint32_t unused;
} StoreRequest;

typedef struct {
    uint64_t inode; /* 0 if the path cannot be opened */
    int64_t modified_ns, size;
    int64_t store_errno; /* of the first FRAME_STORE that failed */
} InspectReply;

/* In the launcher. Ignores frames of other types. */
void files_serve(const FrameHeader *header, char *payload);
