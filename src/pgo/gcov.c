#include "pgo/gcov.h"

#include <stdio.h>

void gcov_free(GcovFile *file)
{
    if (!file)
        return;
    g_hash_table_unref(file->by_ident);
    g_ptr_array_unref(file->functions);
    g_bytes_unref(file->bytes);
    g_free(file->directory);
    g_free(file->path);
    g_free(file);
}

GcovFunction *gcov_find(const GcovFile *file, guint32 ident)
{
    return g_hash_table_lookup(file->by_ident, GUINT_TO_POINTER(ident));
}

Counters *gcov_counters(const GcovFunction *function, guint32 tag)
{
    for (guint i = 0; i < function->counters->len; i++)
        if (g_array_index(function->counters, Counters, i).tag == tag)
            return &g_array_index(function->counters, Counters, i);
    return NULL;
}

/* The version is four characters: "B22*" is 12.2, and the older "408*" is 4.8. */
static guint version_digit(const GcovFile *file, guint position)
{
    return ((file->version >> (24 - 8 * position)) & 0xff) - '0';
}

static bool has_old_numbering(const GcovFile *file)
{
    return version_digit(file, 0) <= 9;
}

guint gcov_major(const GcovFile *file)
{
    if (has_old_numbering(file))
        return version_digit(file, 0);
    return (version_digit(file, 0) + '0' - 'A') * 10 + version_digit(file, 1);
}

bool gcov_is_supported(const GcovFile *file)
{
    return gcov_major(file) >= GCOV_OLDEST_GCC && gcov_major(file) <= GCOV_NEWEST_GCC;
}

Label gcov_version(const GcovFile *file)
{
    char phase = (char)(file->version & 0xff);
    guint tens = has_old_numbering(file) ? version_digit(file, 1) : 0;
    Label label;
    snprintf(label.text, sizeof label.text, "%u.%u%s", gcov_major(file),
             tens * 10 + version_digit(file, 2),
             phase == 'e'   ? " (experimental)"
             : phase == 'p' ? " (prerelease)"
             : phase == 'R' ? " (release build)"
                            : "");
    return label;
}

guint gcov_length_unit(const GcovFile *file)
{
    return gcov_major(file) < 12 ? 4 : 1;
}

/* Undoes GCC's crc32_string(): polynomial 0x04c11db7, high bit first, the NUL included. */
static guint32 crc_undo(guint32 crc, const char *text)
{
    for (size_t i = strlen(text) + 1; i-- > 0;) {
        for (int bit = 0; bit < 8; bit++)
            crc = crc & 1 ? ((crc ^ 0x04c11db7U) >> 1) | 0x80000000U : crc >> 1;
        crc ^= (guint32)(guchar)text[i] << 24;
    }
    return crc;
}

/* The checksum starts from the line, then takes in the path and the name. Undoing it with another
 * path leaves a random word, which passes for a line once in 4,000 times. */
guint32 gcov_line_behind(const GcovFunction *function, guint32 line_checksum)
{
    guint32 line = crc_undo(crc_undo(line_checksum, function->name), function->source);
    return line < (1U << 20) ? line : 0;
}
