/* Waits for whatever happens next, and meanwhile empties the streams and obeys signals. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool request;   /* a frame can be read */
    bool child;     /* a child may have exited */
    bool suspended; /* Ctrl-Z */
    bool resumed;
    int64_t woke_ns;
    int64_t woke_late_ns; /* how long we had waited for a CPU by then */
} Events;

bool events_open(void);

/* A `deadline_ns` of INT64_MAX waits for ever. */
Events events_wait(int64_t deadline_ns);
