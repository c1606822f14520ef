/* What on this machine disturbs timing, and how noisy it is. */
#pragma once

#include "measure/settings.h"
#include "study/compare.h"

typedef struct {
    char *governors;
    Switch turbo, smt;
    const char *turbo_path, *turbo_off;
    bool mixed_cores;
    CpuQuota quota;
    double paranoid, ptrace_scope; /* the kernel's settings, or NaN */
    double load;                   /* the average over a minute */

    /* NaN, or shares of CPU time: taken by the hypervisor while measuring, and by others before. */
    double stolen, busy;
    bool can_perf, can_ptrace;

    guint pairs;
    double run_s, noise; /* a run's median time; the standard deviation of a pair's log ratio */
    double needed_s;     /* to see a change as large as the threshold; NaN if unknown */
} Checkup;

/* Only what the kernel's files under `root` say. */
Checkup *checkup_read(const char *root);
void checkup_free(Checkup *checkup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkup, checkup_free)

/* Tries the profilers, and times `command` against itself. NULL stands for a loop of the shell. */
bool checkup_measure(Checkup *checkup, const Lab *lab, const char *command, double seconds,
                     GError **error);

/* The median number of pairs after which the judge sees NEW slowed by the Policy's threshold,
 * for noise like that of these pairs of one program. */
double pairs_to_see_change(const double *before, const double *after, guint count, const Lab *lab);
