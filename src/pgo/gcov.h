/* GCC's notes (.gcno) and counts (.gcda), as gcc/gcov-io.h and gcc/coverage.cc define them. */
#pragma once

#include "base/error.h"
#include "base/units.h"

enum { GCOV_OLDEST_GCC = 11, GCOV_NEWEST_GCC = 15 };

typedef enum { GCOV_NOTES = 0x67636e6f, GCOV_COUNTS = 0x67636461 } GcovKind;

enum {
    GCOV_TAG_FUNCTION = 0x01000000,
    GCOV_TAG_BLOCKS = 0x01410000,
    GCOV_TAG_ARCS = 0x01430000,
    GCOV_TAG_ARC_COUNTERS = 0x01a10000, /* each further kind of counter adds 0x20000 */
    GCOV_TAG_CALL_COUNTERS = 0x01a90000,
};
#define GCOV_TAG_SUMMARY 0xa1000000U

enum { BLOCK_ENTRY, BLOCK_EXIT };

enum {
    ARC_ON_TREE = 1 << 0, /* has no counter; its count follows from the others */
    ARC_FAKE = 1 << 1,    /* stands for a call that may not return */
};

typedef struct {
    guint32 from, to, flags;
} Arc;

typedef struct {
    guint32 tag, count;
    gint64 *values; /* NULL if all are zero */
} Counters;

typedef struct {
    guint32 ident, line_checksum, graph_checksum;
    /* In notes: */
    char *name, *source;
    guint32 line, blocks;
    GArray *arcs; /* in the order of their counters */
    /* In counts: */
    GArray *counters;
} GcovFunction;

typedef struct {
    GcovKind kind;
    char *path; /* as messages name it */
    bool big_endian;
    guint32 version, stamp, checksum;
    char *directory;       /* notes: where the compiler ran */
    guint32 runs, sum_max; /* counts */
    GPtrArray *functions;  /* empty unless gcov_is_supported() */
    guint listed; /* counts: the functions, and those that the linker took from elsewhere */
    GHashTable *by_ident;
    GBytes *bytes;
} GcovFile;

/* Of a file from a GCC outside the supported range, only the version is read. */
GcovFile *gcov_parse(GBytes *bytes, GcovKind kind, const char *path, GError **error);
void gcov_free(GcovFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GcovFile, gcov_free)

/* Counts in the file's own format. */
GBytes *gcov_format_counts(const GcovFile *file);

GcovFunction *gcov_find(const GcovFile *file, guint32 ident);
Counters *gcov_counters(const GcovFunction *function, guint32 tag); /* or NULL */

guint gcov_major(const GcovFile *file);
bool gcov_is_supported(const GcovFile *file);
/* "12.2", or "15.0 (experimental)". */
Label gcov_version(const GcovFile *file);

/* Bytes in one unit of a record's length: GCC 11 counts words. */
guint gcov_length_unit(const GcovFile *file);

/* The line on which `function` stood when it got `line_checksum`, or 0 if its path has changed. */
guint32 gcov_line_behind(const GcovFunction *function, guint32 line_checksum);
