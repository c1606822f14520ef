/* Which compiler flags explain the difference between two sets of them. First the flags as typed
 * are narrowed down, and then what the compiler says that the remaining ones stand for.
 * A Candidate's id is its flags. */
#pragma once

#include "study/factors.h"

typedef struct {
    GPtrArray *switches; /* of FlagSwitch, one for each factor */
    GPtrArray *names;
    guint *sizes;
    FactorSearch *search; /* NULL if the stage was not reached */
} FlagStage;

typedef struct {
    Trials *trials; /* borrowed */
    char *compiler;
    GStrv options[2]; /* of OLD and NEW */
    FlagStage typed;
    /* Its factor 0 is all that the needed flags do besides setting the listed options. */
    FlagStage listed;
    char *needed;          /* OLD's flags with those of the typed differences that are needed */
    char *listing_failure; /* why the compiler gave no listing */
} FlagSearch;

FlagSearch *flag_search_new(Trials *trials, const char *compiler, const char *before,
                            const char *after, GError **error);
void flag_search_free(FlagSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FlagSearch, flag_search_free)

bool flag_search_run(FlagSearch *search, GError **error);

/* The most specific confirmed Setting and its stage, or NULL. */
const Setting *flag_search_answer(const FlagSearch *search, const FlagStage **stage);
