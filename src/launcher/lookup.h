/* Finds programs in PATH, and remembers where, as a shell does. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* `folders` is the value of PATH, or NULL. On failure, sets errno. */
bool lookup_program(const char *name, const char *folders, char program[PATH_MAX]);

/* For when a command may have installed programs. */
void lookup_forget(void);
