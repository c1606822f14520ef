/* The parts of the watcher, which notes what a build learns from outside its folder. It sees
 * millions of calls, so unlike the rest of the shim it frees what it takes. */
#pragma once

#include "build/shim/shim.h"
#include "build/sight.h"
#include <sys/types.h>

/* Makes this process and its descendants stop at the calls that matter. */
bool calls_trap(void);
/* For a process at such a stop, and for one that has just started a program. */
void calls_inspect(pid_t pid);
void calls_inspect_program(pid_t pid);

/* `path` is the folder of the build. */
void sights_begin(const char *path);
/* `path` is absolute. Ignores what lies in the folder. */
void sights_note(Sight sight, const char *path);

/* The build has an input that no stamp can tell. */
void watch_lose_track(const char *why);
/* The build would not work as usual under the watcher. Ends it. */
_Noreturn void watch_give_up(const char *why);
