/* The file that lists a suite's benchmarks: a [section] of `key = value` lines for each. */
#pragma once

#include "model/recipe.h"

typedef struct {
    char *name;
    guint line;
    GHashTable *settings; /* key to value; those of `env` are joined by newlines */
} SuiteSection;

typedef struct {
    char *path;
    SuiteSection *defaults; /* [suite] */
    GPtrArray *benchmarks;  /* of SuiteSection */
} SuiteFile;

/* Errors start with the path and the line. */
SuiteFile *suite_file_read(const char *path, GError **error);
SuiteFile *suite_file_parse(const char *text, const char *path, GError **error);
/* One benchmark without a name or settings, which runs the sides as they are. */
SuiteFile *suite_file_for_sides(void);
void suite_file_free(SuiteFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SuiteFile, suite_file_free)

/* Replaces a setting of [suite] with one from the command line. */
void suite_file_override(SuiteFile *file, const char *key, const char *value);

/* Or NULL. */
const char *suite_section_get(const SuiteSection *section, const char *key);
double suite_section_number(const SuiteSection *section, const char *key, double otherwise);
bool suite_section_flag(const SuiteSection *section, const char *key);

/* Puts the section's commands and settings in the Recipe; without `replace`, only where it has
 * none. `run` and `args` are left to the caller. */
void suite_section_fill_recipe(const SuiteSection *section, Recipe *recipe, bool replace);
