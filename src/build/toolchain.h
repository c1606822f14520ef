/* The environment and the tools that a build starts with. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Our own environment with `changes` made, which are as in Launch. */
GStrv environment_with(char *const *changes);

/* Whether a file name is that of GCC's or Clang's driver: cc, g++-12, aarch64-linux-gnu-gcc. */
bool is_compiler_name(const char *name);

/* Maps the name of each compiler, linker and build tool in the environment's PATH to its path. */
GHashTable *toolchain_programs(GStrv environment);

/* The path of a program, or NULL. */
char *toolchain_find(GStrv environment, const char *name);

/* Adds whatever about the environment and its tools could change a build. */
void toolchain_digest(GChecksum *digest, GStrv environment);

/* Adds `text` so that it cannot run into the next. NULL counts as empty. */
void digest_add(GChecksum *digest, const char *text);
