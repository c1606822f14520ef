#include "pgo/gcov.h"

static void put_word(GByteArray *out, const GcovFile *file, guint32 word)
{
    word = file->big_endian ? GUINT32_TO_BE(word) : GUINT32_TO_LE(word);
    g_byte_array_append(out, (const guint8 *)&word, sizeof word);
}

static guint32 length_of(const GcovFile *file, guint32 words)
{
    return words * (4 / gcov_length_unit(file));
}

static void put_counters(GByteArray *out, const GcovFile *file, const Counters *counters)
{
    guint32 length = length_of(file, 2 * counters->count);
    put_word(out, file, counters->tag);
    put_word(out, file, counters->values ? length : -length);
    for (guint32 i = 0; counters->values && i < counters->count; i++) {
        put_word(out, file, (guint32)counters->values[i]);
        put_word(out, file, (guint32)((guint64)counters->values[i] >> 32));
    }
}

static void put_function(GByteArray *out, const GcovFile *file, const GcovFunction *function)
{
    put_word(out, file, GCOV_TAG_FUNCTION);
    put_word(out, file, length_of(file, 3));
    put_word(out, file, function->ident);
    put_word(out, file, function->line_checksum);
    put_word(out, file, function->graph_checksum);
    for (guint i = 0; i < function->counters->len; i++)
        put_counters(out, file, &g_array_index(function->counters, Counters, i));
}

GBytes *gcov_format_counts(const GcovFile *file)
{
    GByteArray *out = g_byte_array_new();
    put_word(out, file, GCOV_COUNTS);
    put_word(out, file, file->version);
    put_word(out, file, file->stamp);
    if (gcov_major(file) >= 12)
        put_word(out, file, file->checksum);
    put_word(out, file, GCOV_TAG_SUMMARY);
    put_word(out, file, length_of(file, 2));
    put_word(out, file, file->runs);
    put_word(out, file, file->sum_max);
    for (guint i = 0; i < file->functions->len; i++)
        put_function(out, file, file->functions->pdata[i]);
    put_word(out, file, 0);
    return g_byte_array_free_to_bytes(out);
}
