/* What the two call trees say about who calls whom. */
#pragma once

#include "profile/match.h"

/* The changed function under which the Routines in `wanted`, a flag for each, spend most of their
 * time or gain most of `added_s`; NULL if there is none. Times are summed over the runs. */
const Routine *calls_changed_caller(const Matching *matching, const bool *wanted, double added_s);
/* The same for the kernel time that begins in one Routine. */
const Routine *calls_kernel_caller(const Matching *matching, const Routine *entry, double added_s);

/* The Routines through which `routine` gains most of its time, or loses it, nearest first.
 * The path ends where the time divides among several callers. */
GPtrArray *calls_main_path(const Matching *matching, const Routine *routine, bool gains);

/* Groups the functions between which time merely moved: a changed caller, and the callees that it
 * has on one side only, where what some of them gain others lose. Inlining does that, and so does
 * renaming. Returns, for each Routine, the index of one member of its group. */
guint *calls_group_moved_time(const Matching *matching);
