/* One side's folder in the cache, and the builds that are made in it. */
#pragma once

#include "build/cache.h"
#include "build/source.h"
#include "model/subject.h"

/* What the folder holds. */
#define WORK_TREE "tree"     /* the copy, built with the project's own flags */
#define WORK_WRAPPERS "wrap" /* the records of that build */
#define WORK_SOURCE "source" /* a directory's files, before any build */
#define WORK_PROFILE "profile"
#define WORK_SPLIT_TREE "split-tree" /* built again, with a section for each function */
#define WORK_SPLIT_WRAPPERS "split-wrap"
#define WORK_ASIDE "aside"       /* the tree, while the second build has its path */
#define WORK_SAVED "saved"       /* the tree's own files, while a variant has their place */
#define WORK_VARIANTS "variants" /* never outlives a study, unless we are killed */

typedef struct {
    CacheEntry entry;
    char *key;
    Source *source;
    Recipe *recipe;
    char *name;      /* for messages: "OLD (v1.2)" */
    char *tree;      /* the path of WORK_TREE */
    char *directory; /* where commands run */
    bool watched;    /* whether passes now run under the watcher */
} Workspace;

/* The one that a Subject from build_subject() runs in, or NULL. */
Workspace *workspace_of(const Subject *subject);

char *workspace_path(const Workspace *workspace, const char *name);

typedef struct {
    const char *what;     /* "build", for messages */
    const char *command;  /* NULL for the build command, in a fresh copy */
    const char *wrappers; /* the name of their folder */
    GStrv gcc_flags, clang_flags;
} Pass;

bool workspace_run(Workspace *workspace, const Pass *pass, GError **error);

/* Makes WORK_TREE from nothing, and its manifest. */
bool workspace_build(Workspace *workspace, GError **error);

/* Makes WORK_SPLIT_TREE if it is missing. It is built at the path of WORK_TREE, so that paths in
 * its code and data are the same. */
bool workspace_build_split(Workspace *workspace, GError **error);

/* Undoes what WORK_ASIDE and WORK_SAVED stand for, also after a kill. */
bool workspace_restore(const Workspace *workspace, GError **error);

/* Whether the Recipe asks for a profile-guided build. */
bool recipe_trains(const Recipe *recipe);
