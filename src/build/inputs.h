/* The files outside its copy that a build depended on. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *folder; /* nothing under it counts */
    const char *tree, *wrappers;
    const char *commands; /* the text of the build and training commands */
    GStrv environment;
    gint64 started_us;
} BuildTraces;

/* A set of paths: the compilers with their parts, the sources, headers and libraries that they
 * read, the targets of links that leave the copy, and the programs, files and folders that commands
 * name. */
GHashTable *inputs_of(const BuildTraces *traces);

/* The words of Make rules, without their targets. */
GPtrArray *rule_prerequisites(const char *rules);
