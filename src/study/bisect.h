/* Which commits changed the speed. A commit is any Candidate: versions in a list do as well. */
#pragma once

#include "study/locate.h"

typedef enum {
    SHIFT_COMMIT, /* one commit, confirmed against its parent */
    SHIFT_RANGE,  /* confirmed across commits that do not build */
    SHIFT_SLIDE,  /* confirmed across commits that share it between them */
    SHIFT_VAGUE,  /* there is a difference, but its place was not confirmed */
} ShiftKind;

/* A change of speed after line[from] and no later than line[to]. */
typedef struct {
    ShiftKind kind;
    const GPtrArray *line;
    guint from, to;
    double probability;     /* that it is there; NaN where there is none to give */
    double change;          /* the log ratio */
    const Comparison *test; /* on fresh pairs; a vague one may have none */
    const Candidate *merge; /* the commit of the main line that brought it in, or NULL */
    bool branch_searched;   /* it is a merge, and no commit of its branches accounts for it */
} Shift;

/* The branches that `commit` merged into `parent`: for each, the ids from where it forked to its
 * tip, as a GStrv. NULL is an error. */
typedef GPtrArray *BranchLister(void *data, const char *parent, const char *commit, GError **error);

typedef struct {
    bool all;     /* go on even if the ends do not differ */
    guint probes; /* the range is checked at about this many points for changes that were undone */
    BranchLister *branches; /* or NULL */
    void *branches_data;
    Watcher watcher;
} BisectPlan;

typedef struct {
    Trials *trials; /* borrowed */
    BisectPlan plan;
    GPtrArray *lines;       /* each of Candidate, oldest first; the main line is the first */
    const Comparison *ends; /* NULL until it has ended */
    GArray *shifts;         /* oldest first */
    GPtrArray *posteriors;  /* as each search of the main line for one step ended */
    Shift pending;          /* where the search stood when it was cut short, if `line` is set */
    guint spacing;          /* no more commits than this lie between two that were checked */
    double sensitivity;     /* the log ratio that the weakest of those checks looked for */
    bool searched;          /* whether it got past the ends */
    bool too_many;          /* it stopped at BISECT_MAX_SHIFTS */
} Bisection;

enum { BISECT_MAX_SHIFTS = 20 };

/* `ids` has at least two, oldest first. */
Bisection *bisection_new(Trials *trials, char *const *ids, BisectPlan plan);
void bisection_free(Bisection *bisection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bisection, bisection_free)

/* After an error, the Bisection holds what was confirmed until then. */
bool bisection_run(Bisection *bisection, GError **error);

/* The last of several Shifts, if the ends differ and those before it are shown to add up to under
 * half of that. Otherwise NULL. */
const Shift *bisection_lasting_shift(const Bisection *bisection);

const Candidate *shift_commit(const Shift *shift, guint position);
