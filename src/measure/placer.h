/* Decides which files get fresh placement before a run.
 *
 * A side's own files do, for each new placement number. Files that all sides share, such as their
 * interpreter, mostly cancel out, so they do only as often as costs next to nothing. */
#pragma once

#include "measure/sampler.h"

typedef struct Placer Placer;

typedef struct {
    double cost_s; /* for the side's own files */
    bool stale;    /* one of them could not be moved */
} Placement;

Placer *placer_new(void);
void placer_free(Placer *placer);

/* The files that the Subject runs as code; NULL until a run has listed them. */
char *const *placer_files(Placer *placer, Subject *subject);
void placer_record_run(Placer *placer, Subject *subject, const LaunchResult *result);

bool placer_place(Placer *placer, Launcher *launcher, Subject *subject,
                  const Conditions *conditions, Placement *placement, GError **error);
