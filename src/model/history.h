/* Benchmarks over commits, in memory. */
#pragma once

#include "model/measure.h"
#include <glib.h>

typedef struct {
    char *id;    /* a hash, or any label; NULL for a row that has none */
    double time; /* seconds since 1970, or NaN */
    guint rank;  /* from 1, in git's order; 0 if git does not know it */
    guint index; /* in History.commits */
    bool named_by_date;
} Commit;

typedef struct {
    Commit *commit;
    double value; /* in the Measure's normal unit */
} Reading;

/* One metric of one benchmark on one machine. */
typedef struct {
    char *name;
    char *machine; /* "" if unknown */
    Measure measure;
    GArray *readings; /* in the order they came; a commit may have several */
} HistorySeries;

typedef struct {
    GPtrArray *series;  /* in the order they came */
    GPtrArray *commits; /* likewise */
    GHashTable *series_by_key, *commits_by_id;
} History;

History *history_new(void);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Each finds or adds. A NULL `id` always adds. */
HistorySeries *history_series(History *history, const char *name, const char *machine,
                              Measure measure);
Commit *history_commit(History *history, const char *id);

/* From then on, history_commit() finds it by `id` alone. */
void history_rename_commit(History *history, Commit *commit, const char *id);

/* Passes over a value that is not finite. */
void history_series_add(HistorySeries *series, Commit *commit, double value);
