/* Starts one command. All that can be prepared is, before the clock starts. */
#pragma once

#include "launcher/protocol.h"
#include "launcher/streams.h"
#include <limits.h>
#include <sys/types.h>

typedef struct {
    RunRequest request;
    char program[PATH_MAX];
    char **argv, **env;
    int fds[CHANNEL_FD + 1]; /* what becomes the command's 0 to 3; -1 leaves it as it is */
    int opened_fds[2];
    int gate[2]; /* a held command reads a byte from it */
    StreamKind errors;
} Spawn;

/* `group` is the process group that commands join. */
bool spawn_init(pid_t group);

/* Fills in `spawn` from a FRAME_RUN payload, which must outlive it. On failure, sets errno. */
StartStep spawn_prepare(Spawn *spawn, char *payload);
void spawn_clear(Spawn *spawn);

/* The value of PATH for the command, or NULL. */
const char *spawn_path(const Spawn *spawn);

/* Unless the command is held, returns once it has called exec. */
pid_t spawn_start(Spawn *spawn);

/* The errno of the last command's exec, or 0. */
int spawn_exec_errno(void);
