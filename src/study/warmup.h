/* Early against steady speed, from the iteration times of many fresh processes. */
#pragma once

#include "study/compare.h"
#include "study/contrast.h"
#include "study/hot_methods.h"

typedef struct {
    char *name;
    Subject *subject;  /* told about the channel; NULL for recorded times */
    GArray *outside_s; /* of double: each run's time before and after its iterations */
    guint runs;
    LoggedRun *logged; /* or NULL */
    bool unknown_runtime;
    char *no_tiers; /* why a known runtime has no logged run, or NULL */
} WarmupSide;

typedef struct {
    Lab lab;
    IterationFormat format; /* borrows its strings */
    WarmupSide *sides;
    guint side_count;
    GPtrArray *curves; /* of Curve, side by side */
    GArray *contrasts; /* two sides label by label, or one side's labels against its first */
    GPtrArray *notes;  /* on what the readers assumed */
    Schedule schedule;
    Dataset *dataset; /* whole processes; empty for recorded times */
    StopReason stop;
    double elapsed_s;
    guint judged_runs;
    guint64 iterations; /* of all Curves */
    bool unpaired;      /* recorded, and not interleaved */
    double drift;       /* as for judge_unpaired() */
} Warmup;

/* Runs nothing. With more than two Subjects there are no Contrasts. */
Warmup *warmup_new(const Lab *lab, Subject *const *subjects, guint count, IterationFormat format);
void warmup_free(Warmup *warmup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Warmup, warmup_free)

/* Runs every side once more, and sets `stop`. The Curves and Contrasts are up to date at every
 * stop, and otherwise nearly. Ctrl-C is an error only if nothing was measured before it. */
bool warmup_step(Warmup *warmup, GError **error);
/* Steps until there is a reason to stop. */
bool warmup_measure(Warmup *warmup, GError **error);
/* Brings the Curves and Contrasts up to date. */
void warmup_judge(Warmup *warmup);

/* One side for each file, judged. */
Warmup *warmup_from_files(const Lab *lab, char *const *paths, IterationFormat format, double drift,
                          GError **error);

/* Makes a logged run of each side whose runtime is known, finds the Curves' hot methods, and
 * judges again with them. Ctrl-C is the only error. */
bool warmup_find_tiers(Warmup *warmup, GError **error);

/* A side's first Curve. */
const Curve *warmup_curve(const Warmup *warmup, guint side);

/* For the bare command: a short Warmup, with tiers, of two Subjects that differ. `output` is what
 * one of them printed. NULL, and no error, unless both print iteration times. */
Warmup *warmup_behind(const Comparison *comparison, const GString *output, GError **error);
