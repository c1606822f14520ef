/* What the samplers need to know about this machine's registers. */
#pragma once

#include "base/cursor.h"
#include <glib.h>
#include <sys/types.h>

/* DWARF's numbers, from each architecture's ABI. */
#ifdef __aarch64__
enum { REGISTER_FP = 29, REGISTER_LINK = 30, REGISTER_SP = 31, REGISTER_COUNT = 32 };
#else
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_LINK = 16, REGISTER_COUNT = 17 };
#endif

typedef struct {
    guint64 ip;
    guint64 values[REGISTER_COUNT];
    guint64 known; /* a bit for each value */
} Registers;

/* For perf_event_attr.sample_regs_user: all that unwinding needs, or the instruction alone. */
guint64 cpu_perf_mask(bool all);
/* Reads what a perf sample holds for that mask. */
Registers cpu_read_perf(Cursor *sample, bool all);

/* The registers of a thread in a ptrace stop, and whether it was stopped on its way out of a
 * system call or a fault. */
bool cpu_read_stopped(pid_t tid, Registers *registers, bool *in_kernel);

/* Makes a system call that a ptrace stop broke off with EINTR start again, unless a signal
 * handler runs. Linux does so itself for most calls, but not for epoll_wait and a few others. */
void cpu_hide_stop(pid_t tid);

/* A saved return address without its pointer authentication code. */
guint64 cpu_plain_address(guint64 address);
