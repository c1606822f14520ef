/* What a JIT compiler made, and when. The readers fill a JitLog; a Runtime names its tiers. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *name;  /* as the runtime spells it: "OptimizedTier1OSR" */
    const char *title; /* in sentences: "OSR code" */
    int rank;          /* a later tier has a higher one */
    bool last;         /* the runtime promotes no further */
} JitTier;

/* One compilation. */
typedef struct {
    char *symbol;        /* as it was logged */
    char *method;        /* "Program::Same": no tier, signature or serial number */
    char *identity;      /* tells overloads apart, and is the same in every tier and process */
    bool is_method;      /* a Runtime has named it, so it is no stub */
    const JitTier *tier; /* NULL for stubs, and where the log does not say */
    guint32 pid, tid;    /* 0 where the log does not say */
    guint64 ready_ns;    /* on CLOCK_MONOTONIC; 0 where the log does not say */
    guint64 retired_ns;  /* when it was thrown away, or 0 */
    double compile_s;    /* 0 where the log does not say */
    guint64 address, size;
    const guint8 *bytes; /* the `size` bytes of machine code, or NULL */
} JitCode;

typedef struct {
    GPtrArray *codes; /* of JitCode, in the order logged */
    guint machine;    /* EM_X86_64 or EM_AARCH64, if any code has its bytes */
    bool cut_off;     /* a file ended inside a record, and was read that far */
    GPtrArray *files; /* private: the GBytes that `bytes` point into */
    GArray *spans;    /* private: the index behind jit_log_find() */
} JitLog;

JitLog *jit_log_new(void);
void jit_log_free(JitLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JitLog, jit_log_free)

/* Appends a JitCode whose three names are `symbol`, made valid UTF-8. */
JitCode *jit_log_add(JitLog *log, const char *symbol, gssize length);

/* The code that lay at `address` in process `pid` at `time_ns`, or NULL.
 * A `pid` or `time_ns` of 0 matches any, and then the latest code wins. */
const JitCode *jit_log_find(JitLog *log, guint32 pid, guint64 address, guint64 time_ns);

/* "Program::Same [OptimizedTier1OSR]", or the method alone if it has no tier. */
char *jit_code_title(const JitCode *code);
