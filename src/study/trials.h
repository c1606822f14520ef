/* What a search has built and measured. Searches name their candidates; a Workshop makes them.
 *
 * Pairs are of two kinds. Samples steer the search. Tests go to the judge, and hold only pairs
 * that were run after the search had picked the two candidates, so their error rate stands. */
#pragma once

#include "stats/effect.h"
#include "store/journal.h"
#include "study/compare.h"

typedef struct {
    /* A new reference to the Subject for `id`. If it cannot be built, sets `broken` and fails. */
    Subject *(*open)(void *data, const char *id, bool *broken, GError **error);
    /* If set, hears which one or two Subjects are about to run. */
    bool (*focus)(void *data, Subject *const *subjects, guint count, GError **error);
    void *data;
} Workshop;

typedef enum { CANDIDATE_UNTRIED, CANDIDATE_WORKS, CANDIDATE_BROKEN } CandidateState;

typedef struct {
    char *id;
    CandidateState state;
    char *failure;    /* why it does not build or run */
    Subject *subject; /* NULL until it is needed */
    int node;         /* its place among the measured candidates, or -1 */
} Candidate;

/* Two candidates that were run in pairs. */
typedef struct {
    Candidate *before, *after;
    GArray *values[2], *log_ratios; /* one for each block, of either kind */
    GArray *noises, *moments; /* when each was run: the noise, and the number of jumps so far */
    Effect effect;
    double spent_s;
    GPtrArray *samples; /* a Dataset for each Sampler */
    Comparison *test;   /* or NULL */
    Dataset *recovered; /* a test from the journal that has not been taken up again */
} Match;

typedef struct {
    Lab lab;
    Workshop workshop;
    GHashTable *candidates; /* by id */
    GPtrArray *matches;
    guint nodes;
    GArray *jumps;     /* between successive log ratios of a Match, in time order */
    double noise;      /* the spread of one log ratio of late */
    bool by_means;     /* a test has shown that stalls, not the typical run, make the difference */
    guint block_pairs; /* as the last test chose */
    double block_s, build_s; /* what one more of each is expected to cost */
    guint builds, blocks, pairs, recovered_pairs;
    double building_s, measuring_s;
    Journal *journal;      /* borrowed, or NULL */
    char *journal_failure; /* why it is not being kept */
} Trials;

Trials *trials_new(const Lab *lab, Workshop workshop);
void trials_free(Trials *trials);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trials, trials_free)

/* Takes up what the Journal holds, and adds to it from now on. */
void trials_keep_journal(Trials *trials, Journal *journal);

/* Finds or adds. Builds nothing. */
Candidate *trials_candidate(Trials *trials, const char *id);
/* NULL unless the two have been paired in this order. */
Match *trials_match(const Trials *trials, const Candidate *before, const Candidate *after);

/* Builds an untried candidate and runs it once. One that fails is marked, which is no error. */
bool trials_try(Trials *trials, Candidate *candidate, GError **error);
/* The same for a candidate that the search cannot do without. */
bool trials_require(Trials *trials, Candidate *candidate, GError **error);

/* Measures one more block on each Sampler. */
bool trials_sample(Trials *trials, Candidate *before, Candidate *after, GError **error);

/* Each Candidate of `line` against the one at `origin`, from all the pairs that link them. The
 * error is infinite where none do. */
Effect *trials_levels(const Trials *trials, const GPtrArray *line, guint origin);
Effect trials_effect(const Trials *trials, const Candidate *before, const Candidate *after);

/* Is the log ratio nearer `absent` or `present`? Both are sizes in `direction`: 1 for slower, -1
 * for faster, 0 for either. */
typedef struct {
    int direction;
    double absent, present;
    bool careful; /* a yes will be built upon with no test, so it takes more evidence */
} Question;

/* Whether there is a change beyond the threshold. Where noise makes so small a one costly to rule
 * out, it asks about a larger one, up to `largest`. */
Question trials_question(const Trials *trials, int direction, double largest);

/* Samples until the Question has a likely answer, which may take no pair at all. */
bool trials_screen(Trials *trials, Candidate *before, Candidate *after, Question question,
                   bool *answer, GError **error);

/* Ends a test early when there is nothing to confirm. That can only make it claim less. */
typedef struct {
    Question question; /* once the answer is clearly no, */
    double ceiling;    /* and, unless this is 0, a log ratio of this size is ruled out */
} Cutoff;

/* Starts or continues the test of the two. Without a Cutoff it runs until the Policy is met. */
const Comparison *trials_test(Trials *trials, Candidate *before, Candidate *after,
                              const Cutoff *cutoff, GError **error);

/* Tests for a change that was seen to have about this log ratio. `confirmation` is the test if it
 * agrees, and otherwise NULL. */
bool trials_confirm(Trials *trials, Candidate *before, Candidate *after, double change,
                    const Comparison **confirmation, GError **error);

/* Whether the test of `match` has ruled out a change as large as the ceiling. */
bool trials_rule_out(const Trials *trials, const Match *match, const Cutoff *cutoff);

/* Whether a test found a difference in `direction`. */
bool test_confirms(const Comparison *test, int direction);
