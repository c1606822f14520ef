/* Hardware counters over each command's process tree, where the kernel offers them. */
#pragma once

#include "launcher/protocol.h"

void counters_open(void);

/* Stops counting the processes that are still alive. */
void counters_disown(void);

/* The counts since the last call; -1 where unavailable. */
void counters_take(int64_t counts[COUNTER_COUNT]);
