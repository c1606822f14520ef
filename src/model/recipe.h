/* A side as the user described it, before anything is built or resolved. */
#pragma once

#include "base/error.h"

/* Owns its strings. Any but `side` may be NULL. */
typedef struct {
    char *name;               /* from -n */
    char *side;               /* a command line; with `build`, a revision or a directory */
    char *build;              /* --build */
    char *run;                /* --run */
    char *train;              /* --train */
    char *setup, *cleanup;    /* once, around all runs of the side */
    char *prepare, *conclude; /* around each run */
    char *shell;              /* "none", a shell's command line, or NULL for "where needed" */
    char *input;              /* a file for standard input */
    char *output;             /* "null", "pipe", "inherit" or a file */
    GStrv env;                /* NAME=VALUE */
    GStrv parameters;         /* NAME=VALUE for each substitution made so far */
    bool ignore_failure;
    bool shares_setup; /* other sides undo its --setup, so that runs again after theirs */
    double timeout_s;  /* 0 for none */
} Recipe;

Recipe *recipe_new(const char *side);
Recipe *recipe_copy(const Recipe *recipe);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

/* An empty array that owns its Recipes. */
GPtrArray *recipes_new(void);

/* Replaces `{name}` everywhere, records the parameter, and returns how often it occurred. */
unsigned recipe_substitute(Recipe *recipe, const char *name, const char *value);

/* The command line that is timed. */
const char *recipe_command(const Recipe *recipe);
