/* The smallest set of settings under which two sides differ. */
#pragma once

#include "study/trials.h"

/* One value for each factor, by index; 0 is off. */
typedef struct {
    guint8 *values;
    guint active;              /* factors that are not off */
    Candidate *before, *after; /* the two sides under it */
    bool screened, holds;      /* whether it was looked at, and seemed to show the difference */
    bool refuted;              /* it seemed to, and failed its test */
    bool doubtful;             /* time ran out before each of its factors was shown to be needed */
    const Comparison *test;    /* or NULL */
} Setting;

typedef struct {
    guint count;
    const guint *sizes; /* how many values each factor has, from 2 to FACTORS_MAX_VALUES */
    /* The id of the Candidate for side 0 or 1 under these values. */
    char *(*name_side)(void *data, const guint8 *values, guint side);
    void *data;
    /* The factors lead from one side to the other, so with all of them off the sides are one.
     * A set then has to give most of the whole difference, be it a slowdown or a gain. */
    bool between_sides;
} Design;

enum { FACTORS_MAX_VALUES = 100, FACTORS_FULL_DESIGN = 16 };

typedef struct {
    Trials *trials; /* borrowed */
    Design design;
    double combinations;
    GPtrArray *settings; /* every Setting that was considered */
    Setting *everything; /* each factor at its last value */
    Question question;
    GPtrArray *confirmed; /* the minimal Settings that passed their tests, smallest first */
} FactorSearch;

FactorSearch *factor_search_new(Trials *trials, Design design);
void factor_search_free(FactorSearch *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FactorSearch, factor_search_free)

bool factor_search_run(FactorSearch *search, GError **error);

/* Whether any Setting, confirmed or not, seems to show the difference. */
bool factor_search_saw_difference(const FactorSearch *search);

/* Finds or adds. Builds nothing. */
Setting *setting_for(FactorSearch *search, const guint8 *values);
/* The same with the factors from `first` up to `end` off. */
Setting *setting_without(FactorSearch *search, const Setting *setting, guint first, guint end);

/* Whether each factor that is on in `part` has the same value in `whole`. */
bool setting_includes(const FactorSearch *search, const Setting *whole, const Setting *part);

/* Orders pointers to Settings by how many factors are on. */
int setting_fewest_first(const void *left, const void *right);

/* Why a side does not build or run under the Setting, or NULL. */
const char *setting_failure(const Setting *setting);
