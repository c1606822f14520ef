/* The words for each reason why a profile does not fit. */
#pragma once

#include "pgo/check.h"

typedef struct {
    const char *kind;  /* in JSON */
    const char *title; /* the cause in a few words */
    const char *cause, *remedy;
} MisfitWords;

const MisfitWords *misfit_words(MisfitCause cause);

/* The cause as a clause, for the first sentence of a report. */
const char *misfit_gist(MisfitCause cause);

/* What the files show for this one function or file. */
char *misfit_evidence(const Misfit *misfit);
