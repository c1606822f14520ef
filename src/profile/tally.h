/* The Recordings of one side, added up by function. */
#pragma once

#include "jit/log.h"
#include "profile/recording.h"

typedef struct {
    guint64 address;
    double seconds;
} Spot;

/* A function, a JIT-compiled method in all its tiers, or whatever else of a file got hits. */
typedef struct {
    char *name;
    Image *image;             /* NULL for code made at run time */
    const Function *function; /* or NULL */
    char *method;             /* the JitCode's identity, or NULL */
    GArray *seconds;          /* of double: its own user-mode time in each run */
    /* The rest is summed over the runs. */
    double user_s;
    double wall_s;   /* user_s, divided at each moment by the number of threads that were running */
    double kernel_s; /* in system calls and faults that began in it */
    GArray *spots;   /* of Spot, inside `function` */
    double last_tier_s, early_tier_s;
    const JitTier *early_tier; /* the one with most of early_tier_s */
    double early_tier_lead_s;  /* private */
} Site;

/* A node of the call tree, with its time summed over the runs. */
typedef struct Call {
    Site *site; /* NULL for a root */
    struct Call *caller;
    double seconds;     /* callees and kernel included */
    double user_s;      /* in the function itself */
    double kernel_s;    /* that began in the function itself */
    GPtrArray *callees; /* of Call */
} Call;

typedef struct {
    guint runs;
    GPtrArray *sites;
    GPtrArray *images;  /* that it ran, in the order first seen; borrowed */
    Call *whole;        /* the root of the stacks that reach their thread's first function */
    Call *cut;          /* the root of the others */
    GArray *user_s;     /* of double: all Sites' time in each run */
    guint64 hits;       /* in user mode */
    GHashTable *by_key; /* private */
    GHashTable *by_method;
} Tally;

Tally *tally_new(void);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

/* Adds one run. `log` names its JIT code, and may be NULL. */
void tally_add(Tally *tally, const Recording *recording, JitLog *log);

/* Notes a file that the side runs, whether or not it gets hits. `image` may be NULL. */
void tally_add_image(Tally *tally, Image *image);
