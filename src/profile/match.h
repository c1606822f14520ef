/* Which function of OLD's profile is which of NEW's, and whether its code changed. */
#pragma once

#include "binary/diff.h"
#include "profile/tally.h"

typedef enum {
    CODE_SHARED,    /* both sides run the same file */
    CODE_IDENTICAL, /* in two files, at the same address */
    CODE_MOVED,
    CODE_CHANGED,
    CODE_ADDED,
    CODE_REMOVED,
    CODE_JIT,
    CODE_UNKNOWN, /* outside any known function of files that differ */
} CodeState;

/* One function on both sides. */
typedef struct {
    guint index; /* in Matching.routines */
    const char *name;
    const Image *image;       /* NEW's if it has one; NULL for code made at run time */
    const Site *sites[2];     /* NULL on a side that was never seen in it */
    BinaryDiff *diff;         /* NULL unless it lies in two different files */
    const FunctionPair *pair; /* likewise */
    CodeState state;
} Routine;

typedef struct {
    Tally *tallies[2];
    GPtrArray *routines;
    GHashTable *by_site; /* private */
    GArray *diffs;       /* private */
} Matching;

/* With two empty Tallies. */
Matching *matching_new(void);
void matching_free(Matching *matching);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Matching, matching_free)

/* Makes the Routines anew from what the Tallies hold now. */
void matching_update(Matching *matching);

const Routine *matching_routine(const Matching *matching, const Site *site);

/* Whether each file that either side runs has a byte-identical counterpart. */
bool matching_same_files(const Matching *matching);

/* Whether its code was changed, added or removed. */
bool routine_changed(const Routine *routine);

/* NEW's Site, or OLD's if NEW has none. */
const Site *routine_site(const Routine *routine);

/* Its own user-mode time on one side, summed over the runs. */
double routine_seconds(const Routine *routine, guint side);

/* NEW's less OLD's. */
double routine_gain(const Routine *routine);

const char *code_state_name(CodeState state);
