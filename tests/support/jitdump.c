#include "support/jitdump.h"

#include <elf.h>

static void add_words(GByteArray *dump, guint32 first, guint32 second)
{
    g_byte_array_append(dump, (const guint8 *)(guint32[]){first, second}, 8);
}

static void add_long(GByteArray *dump, guint64 value)
{
    g_byte_array_append(dump, (const guint8 *)&value, 8);
}

GByteArray *jitdump_start(void)
{
    GByteArray *dump = g_byte_array_new();
    add_words(dump, 0x4A695444, 1);
    add_words(dump, 40, EM_X86_64);
    add_words(dump, 0, JITDUMP_PID);
    add_long(dump, 0);
    add_long(dump, 0);
    return dump;
}

static void add_record(GByteArray *dump, guint32 kind, guint32 size, const guint64 fields[5],
                       guint64 time_ns)
{
    add_words(dump, kind, size);
    add_long(dump, time_ns);
    add_words(dump, JITDUMP_PID, JITDUMP_PID);
    for (guint i = 0; i < 4 + kind; i++)
        add_long(dump, fields[i]);
}

void jitdump_add_code(GByteArray *dump, const char *symbol, guint64 time_ns, guint64 address,
                      const void *bytes, guint size)
{
    guint length = strlen(symbol) + 1;
    add_record(dump, 0, 56 + length + size, (guint64[5]){address, address, size}, time_ns);
    g_byte_array_append(dump, (const guint8 *)symbol, length);
    g_byte_array_append(dump, bytes, size);
}

void jitdump_add_move(GByteArray *dump, guint64 time_ns, guint64 from, guint64 to)
{
    add_record(dump, 1, 64, (guint64[5]){to, from, to}, time_ns);
}
