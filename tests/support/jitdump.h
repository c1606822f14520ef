/* Writes jitdumps for tests. */
#pragma once

#include <glib.h>

/* The header, for x86-64. */
GByteArray *jitdump_start(void);
void jitdump_add_code(GByteArray *dump, const char *symbol, guint64 time_ns, guint64 address,
                      const void *bytes, guint size);
void jitdump_add_move(GByteArray *dump, guint64 time_ns, guint64 from, guint64 to);

enum { JITDUMP_PID = 77 };
