/* Why a profile does not fit a build, function by function. */
#pragma once

#include "base/json.h"
#include "pgo/folder.h"

/* One machine's files. */
typedef struct {
    char *folder;          /* NULL if the files were made by a build of ours */
    GPtrArray *notes;      /* of GcovEntry */
    GPtrArray *counts;     /* of GcovEntry; the receiver has none */
    json_object *manifest; /* or NULL */
} PgoSide;

PgoSide *pgo_side_new(void);
PgoSide *pgo_sender_load(const char *folder, GError **error);
/* Leaves out the notes under `profile`, the sender's folder, if that lies inside `folder`. */
PgoSide *pgo_receiver_load(const char *folder, const char *profile, GError **error);
void pgo_side_free(PgoSide *side);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PgoSide, pgo_side_free)

/* In the order in which they are worth reading. */
typedef enum {
    MISFIT_OTHER_GCC,
    MISFIT_EDGES_REFUSED,   /* other edges are counted, and the result is an impossible flow */
    MISFIT_EDGES_SILENT,    /* other edges are counted, and GCC would not notice */
    MISFIT_IMPOSSIBLE_FLOW, /* against the receiver's notes, with none from the sender */
    MISFIT_DAMAGED_COUNTS,  /* impossible against the profile's own notes */
    MISFIT_CHANGED_FLOW,
    MISFIT_FILE_RENAMED,
    MISFIT_FILE_MISPLACED, /* -fprofile-use=DIR looks for another name */
    MISFIT_NO_FILE,
    MISFIT_STATIC_RENAMED, /* a static function's ident covers its source's and object's names */
    MISFIT_NO_FUNCTION,
    MISFIT_PATH_RESPELLED,
    MISFIT_LINES_SHIFTED,
    MISFIT_SOURCE_MOVED, /* either of those two */
    MISFIT_CAUSES
} MisfitCause;

/* One of the receiver's objects. */
typedef struct {
    const GcovEntry *notes;
    const GcovEntry *counts;       /* or NULL */
    const GcovEntry *sender_notes; /* only if they are from the build that made `counts` */
    bool misfits;
} PgoObject;

typedef struct {
    MisfitCause cause;
    const PgoObject *object;
    const GcovFunction *function; /* in the receiver's notes; NULL for the whole file */
    GcovFunction *counted;        /* in the counts, or NULL */
    const GcovFunction *original; /* in the sender's notes, or NULL */
    bool repairable;
    Arc arc;               /* for a wrong flow: a telling edge, */
    gint64 count, truth;   /* what GCC takes it for, and with `original` what was measured */
    const char *looked_at; /* for a misplaced file: where GCC looks, or NULL */
} Misfit;

/* Borrows from both sides. */
typedef struct {
    const PgoSide *sender, *receiver;
    PgoObject *objects; /* one for each of the receiver's notes */
    GArray *misfits;
    guint functions;   /* in the receiver's notes */
    guint unverified;  /* functions with counts whose edges only the sender's notes could confirm */
    guint stale_notes; /* the sender's notes that are from another build than their counts */
    guint spare_counts; /* files that belong to none of the objects */
    guint untrained;    /* objects that the manifest says the training never loaded */
} PgoCheck;

PgoCheck *pgo_check(const PgoSide *sender, const PgoSide *receiver, GError **error);
void pgo_check_free(PgoCheck *check);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PgoCheck, pgo_check_free)

/* Adds the misfits of an object's functions. Its counts come from the same GCC as its notes. */
void pgo_check_functions(PgoCheck *check, const PgoObject *object);
