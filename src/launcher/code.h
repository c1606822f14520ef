/* Finds the files that a command runs as code, by looking at its processes now and then. Looking
 * changes nothing for the command, and a process too brief to be seen matters little. */
#pragma once

#include <sys/types.h>

/* Forgets the files of the last command, and reports `program`. */
void code_begin(const char *program);

/* Reports each file not seen before. */
void code_look_at(pid_t pid, void *unused);

/* Reports the executables that the words name by a path, for a run too short to catch them at it.
 */
void code_add_named(char *const *argv);
