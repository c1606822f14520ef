/* The environment and the tools that a build starts with. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Our own environment with `changes` made, which are as in Launch. */
GStrv environment_with(char *const *changes);

/* Whether a file name is that of GCC's or Clang's driver: cc, g++-12, aarch64-linux-gnu-gcc. */
bool is_compiler_name(const char *name);

/* Its PATH, or the shell's default. */
const char *environment_path(GStrv environment);

/* The names of the compilers in that PATH. Some may be there twice. */
GPtrArray *toolchain_compilers(GStrv environment);

/* Adds what could change a build without being in any file. */
void toolchain_digest(GChecksum *digest, GStrv environment);

/* Adds `text` so that it cannot run into the next. NULL counts as empty. */
void digest_add(GChecksum *digest, const char *text);
