/* The readers of compile logs. Each appends to a JitLog, and passes over what it cannot read. */
#pragma once

#include "jit/log.h"

#define JIT_LOG_LIMIT ((size_t)2 << 30) /* bytes in one file */

/* Whether the bytes start like perf's jitdump format. */
bool jitdump_recognise(const void *data, size_t size);

/* Keeps a reference to `file`. Fails only for a bad header; see JitLog.cut_off. */
bool jitdump_read(JitLog *log, GBytes *file, GError **error);

/* A jitdump on its own, with the methods and tiers of the runtime that its symbols point to. */
JitLog *jitdump_load(const char *path, GError **error);

/* The lines of /tmp/perf-PID.map: START SIZE NAME. */
void perf_map_read(JitLog *log, const char *text, size_t size, guint32 pid);

/* HotSpot's -Xlog:jit+compilation=debug,nmethod+install=info, decorated with timenanos. */
void hotspot_log_read(JitLog *log, const char *text, size_t size, guint32 pid);

/* Two readings of the CPU's cycle counter, each with the monotonic clock at that moment. */
typedef struct {
    guint64 ticks[2], ns[2];
} TickScale;

/* PyPy's PYPYLOG=jit-tracing,jit-backend-addr, which is stamped with the cycle counter. */
void pypy_log_read(JitLog *log, const char *text, size_t size, guint32 pid, const TickScale *scale);
