/* What an ELF file says about how it was made. Reads only a few bytes of it. */
#pragma once

#include <glib.h>

typedef struct {
    char *build_id;  /* or NULL */
    GStrv toolchain; /* the compilers and linkers that signed it, sorted */
} Origin;

/* Empty for a file that is not ELF. */
Origin origin_read(const char *path);
void origin_clear(Origin *origin);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Origin, origin_clear)
