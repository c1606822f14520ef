/* Runs a build with our stand-ins for the compilers first in PATH. They add flags, if asked to,
 * and record each compile and link. A compiler named by its full path bypasses them, unless the
 * path comes from the variable CC, CXX or FC. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *folder;         /* ours to fill, by absolute path; the records end up here */
    const char *title;          /* for progress and errors: "The build of OLD" */
    char *const *argv;          /* {"/bin/sh", "-c", COMMAND, NULL}, or from recipe_shell_argv() */
    const char *directory;      /* where it runs, or NULL */
    char *const *env;           /* as in Launch, or NULL */
    char *const *gcc_flags;     /* appended to each GCC command that compiles or links, or NULL */
    char *const *clang_flags;   /* the same for Clang */
    const char *log;            /* both outputs are appended to this file */
    bool keep_links;            /* keep what each link read, so that it can be repeated */
    const char *watched_folder; /* or NULL; see inputs_of() */
} WrappedBuild;

/* A command that exits with an error gives one that error_is_failed_build() accepts. */
bool wrappers_run(const WrappedBuild *build, GError **error);

/* One successful command that compiled at least one source file. */
typedef struct {
    char *directory;
    char *compiler; /* the full path of the real one */
    bool is_clang;
    GStrv arguments; /* as the build gave them, without argv[0] and our flags */
    GStrv sources;   /* those of the arguments that are source files */
    char *output;    /* the value of -o, or NULL */
} CompileRecord;

/* What the builds that used `folder` compiled, oldest first. Configure probes are among them. */
GPtrArray *wrappers_compiles(const char *folder, GError **error);

#define BUILD_ERROR (build_error_quark())
GQuark build_error_quark(void);
