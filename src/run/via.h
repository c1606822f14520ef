/* Starts a launcher at the far end of a command that carries standard input and output. */
#pragma once

#include "base/error.h"
#include <sys/types.h>

typedef struct {
    pid_t pid;
    int to_fd, from_fd;
    char *folder; /* private at the far end, and removed when the connection ends */
    char *architecture, *kernel, *cpu;
    guint cpus;
} Via;

/* Runs `COMMAND sh`, and asks nothing of the far end but a shell, its utilities and a folder.
 * The command may be queueing for an allocation: a `patience_s` of 0 waits as long as it does,
 * and any other gives up with an error in the domain VIA_TOO_SLOW. */
Via *via_open(const char *command, double patience_s, GError **error);

#define VIA_TOO_SLOW g_quark_from_static_string("whyslower-via-too-slow")

/* Waits for the far end to clean up. Every duplicate of the descriptors must be closed by now. */
void via_close(Via *via);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Via, via_close)

/* The far shell's part of via_open(), on descriptors that are already set. */
bool via_handshake(Via *via, double patience_s, GError **error);

/* Whether the far end has hung up. */
bool via_is_lost(const Via *via);
