/* Something runnable, and where it came from. */
#pragma once

#include "model/recipe.h"

/* Reference-counted. Owns its members; change them only before the first run. */
typedef struct {
    Recipe *recipe;
    char *label;         /* what messages call it: "OLD", "NEW" or the name from -n */
    GStrv argv;          /* the shell included, if one is used */
    char *directory;     /* where it runs; NULL for the current folder */
    char *commit;        /* the full hash that it was built from, or NULL */
    guint32 layout_seed; /* 0 as built */
} Subject;

/* `through_shell` comes from recipes_need_shell(), so that all sides are run alike. */
Subject *subject_new(const Recipe *recipe, const char *label, bool through_shell, GError **error);
Subject *subject_copy(const Subject *subject);
Subject *subject_ref(Subject *subject);
void subject_unref(Subject *subject);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Subject, subject_unref)

/* An empty array that owns references to its Subjects. */
GPtrArray *subjects_new(void);

/* Whether any of the Recipes asks for a shell or uses shell syntax. */
bool recipes_need_shell(const GPtrArray *recipes);

/* The words that run `command` in the Recipe's shell. */
GStrv recipe_shell_argv(const Recipe *recipe, const char *command, GError **error);

/* Whether they have different --setup commands for one folder. */
bool subjects_differ_in_setup(const Subject *a, const Subject *b);
