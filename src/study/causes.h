/* Splits the difference that a Comparison found into functions, kernel time and waiting. */
#pragma once

#include "study/blame.h"
#include "study/compare.h"
#include "study/profiling.h"

typedef struct {
    bool profile; /* false where the commands run on another machine */
    ProfilerKind profiler;
    double time_s; /* it stops sooner once the difference is explained */
} CausesOptions;

/* Times are in seconds of the metric, for one run. */
typedef struct {
    const Comparison *comparison;
    CoarseSplit coarse;
    Interval difference;  /* the verdict's, narrowed by the runs made since; the shares are of it */
    GPtrArray *causes;    /* largest share first; the shares add up to 1 */
    guint timed_pairs;    /* those of the verdict included */
    Profiling *profiling; /* NULL if none was tried */
    Blame *blame;         /* NULL without profiles; its causes have gone to `causes` */
    double profile_scale; /* from the CPU time of profiled runs to that of timed ones */
    char *obstacle;       /* why runs were given up, or NULL */
    bool interrupted;
} CauseStudy;

/* For a finished Comparison of two Subjects that differ in a time. Borrows it.
 * A run that fails, or Ctrl-C, ends the study with what it has. */
CauseStudy *cause_study_run(const Comparison *comparison, CausesOptions options);
void cause_study_free(CauseStudy *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CauseStudy, cause_study_free)

/* Whether the slower side starts so many more programs that the kernel's own split into user and
 * system time cannot be trusted. */
bool causes_ticks_mislead(const CauseStudy *study);
