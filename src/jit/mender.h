/* Julia logs functions that it compiles together before their code is in place, so its jitdump
 * holds zeros for most of them. A Mender fills those in from the memory of the running process. */
#pragma once

#include "jit/log.h"

typedef struct Mender Mender;

/* Watches the jitdumps under `folder` until it is stopped. */
Mender *mender_start(const char *folder);
void mender_stop(Mender *mender);

/* Takes the bytes from the codes that are still only zeros. */
void jit_log_drop_blanks(JitLog *log);
