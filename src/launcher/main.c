/* The launcher starts, times and reaps commands for whyslower: `launcher IN_FD OUT_FD`.
 *
 * It is a program of its own, and tiny, because a child's peak memory starts from its parent's.
 * Commands stay in whyslower's process group, so that they can use the terminal. The launcher
 * leaves that group, so that it outlives a kill of the group and can clean up. */
#include "launcher/clock.h"
#include "launcher/counters.h"
#include "launcher/events.h"
#include "launcher/files.h"
#include "launcher/job.h"
#include "launcher/placement.h"
#include "launcher/spawn.h"
#include "launcher/tree.h"
#include "launcher/wire.h"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static void place(const char *paths, size_t size)
{
    int64_t start_ns = clock_ns();
    for (const char *path = paths; path < paths + size; path += strlen(path) + 1)
        if (!placement_refresh(path))
            wire_send(FRAME_UNPLACED, path, strlen(path));
    int64_t elapsed_ns = clock_ns() - start_ns;
    wire_send(FRAME_PLACED, &elapsed_ns, sizeof elapsed_ns);
}

static void serve_request(void)
{
    FrameHeader header;
    char *payload = wire_receive(&header);
    if (header.type == FRAME_RUN)
        job_run(payload);
    else if (header.type == FRAME_PLACE)
        place(payload, header.size);
    else
        files_serve(&header, payload);
    free(payload);
}

static bool set_up(void)
{
    pid_t group = getpgrp();
    setpgid(0, 0);
    prctl(PR_SET_NAME, "whyslower-run");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    srandom(clock_ns());
    /* Descriptors of our own must not land where a command's channel goes. */
    if (fcntl(CHANNEL_FD, F_GETFD) < 0)
        dup3(wire_fd(), CHANNEL_FD, O_CLOEXEC);
    counters_open();
    return events_open() && streams_open() && spawn_init(group) && atexit(tree_end_all) == 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    wire_open(atoi(argv[1]), atoi(argv[2]));
    if (!set_up()) {
        perror("whyslower: cannot set up the launcher");
        return 1;
    }
    for (;;)
        if (events_wait(INT64_MAX).request)
            serve_request();
}
