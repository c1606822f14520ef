/* What a set of flags means to a compiler, by its own account: `-Q --help` for GCC, and the
 * front end's command line (`-###`) for Clang. */
#pragma once

#include "base/error.h"

/* One difference between two sets of flags. The texts are shell words. */
typedef struct {
    char *on;  /* makes the difference */
    char *off; /* undoes it, or NULL if nothing does */
} FlagSwitch;

/* An empty array that owns its FlagSwitches. */
GPtrArray *flag_switches_new(void);
void flag_switches_add(GPtrArray *switches, const char *on, const char *off);

/* Options as shell words, each with its argument if that is a word of its own. */
GStrv flags_split(const char *flags, GError **error);

/* The options that `after` sets otherwise than `before`, of those that `compiler` (a command
 * line) accepts on their own. */
GPtrArray *flag_listing_compare(const char *compiler, const char *before, const char *after,
                                GError **error);

/* The first word of a command line that names a C, C++ or Fortran compiler, or NULL. */
char *flags_find_compiler(const char *command);
