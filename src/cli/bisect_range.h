/* What `bisect` is asked to search: commits or versions, and how each is built and run. */
#pragma once

#include "cli/command.h"
#include "explain/bisect.h"

typedef struct {
    GStrv ids;           /* oldest first */
    GPtrArray *patterns; /* as for invocation_search(); each id's Recipe is made from the first */
    bool substitutes;    /* an id replaces {version}; otherwise it is the side */
    Lineup lineup;
} Range;

bool range_read(const Invocation *invocation, Range *range, GError **error);
void range_clear(Range *range);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Range, range_clear)

/* A RecipeMaker; `data` is the Range. */
Recipe *range_recipe(void *data, const char *id);
