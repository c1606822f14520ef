/* Finds the files that a command runs as code, by looking at its processes now and then. Looking
 * changes nothing for the command, and a process too brief to be seen matters little. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

void code_begin(const char *program);

/* Looks at the command, and at its descendants if `whole_tree`. */
void code_look(pid_t pid, bool whole_tree, int64_t elapsed_ns);

/* Adds the executables that the words name, for a run too short to catch them at it. `folders` is
 * the value of PATH, or NULL. */
void code_add_named(char *const *argv, const char *folders);

/* Sends the files, and forgets them. */
void code_report(int64_t wall_ns);
