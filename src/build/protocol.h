/* What the wrappers' folder holds, as agreed between whyslower and the shim that stands in for
 * compilers and linkers. A "list" is words that each end with a NUL. A "journal" is a file of
 * lists, each after one word that gives its length. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* Written by whyslower. */
#define WRAP_SHIM "shim"
#define WRAP_COMPILERS "bin"       /* links to the shim, first in PATH */
#define WRAP_LINKERS "ld"          /* the same, given to -B; missing unless links are kept */
#define WRAP_LTO "lto"             /* one more; apart, or GCC would take it for its own */
#define WRAP_REAL_SUFFIX ".real"   /* beside a link to the shim: the compiler that it stands for */
#define WRAP_GCC_FLAGS "gcc-flags" /* a list; without it no build is running */
#define WRAP_CLANG_FLAGS "clang-flags"
#define WRAP_TEMPORARY "tmp" /* the build's TMPDIR */

/* Written by the shim. */
#define WRAP_COMPILES "compiles" /* a journal: directory, compiler, family, arguments... */
#define WRAP_LINKS "links"       /* a folder for each link, which holds: */
#define LINK_RECORD "record"     /* a journal of three: the facts below, environment, arguments */
#define LINK_OUTPUT "output"     /* what it made */

enum { LINK_DIRECTORY, LINK_OUTPUT_PATH, LINK_COMPILER, LINK_FACTS };

/* `shim --watch FOLDER COMMAND...` runs a build, and notes what it learns outside the folder. */
#define SHIM_WATCH "--watch"
#define BUILD_SIGHTS                                                            \
    "sights" /* a journal there: Sight, path, stamp; or one of these two words: \
              */
#define SIGHTS_INCOMPLETE "incomplete"
#define SIGHTS_GIVEN_UP "given up"
/* The watched build's output, in that folder. It is locked until the last of the build's processes
 * has ended, which after a kill is a moment later than whyslower. */
#define BUILD_LOG "build.log"

static inline bool is_source_name(const char *word)
{
    static const char *const endings[] = {".c",   ".cc",  ".cpp", ".cxx", ".c++", ".C",
                                          ".CPP", ".cp",  ".i",   ".ii",  ".s",   ".S",
                                          ".f",   ".F",   ".for", ".FOR", ".f90", ".F90",
                                          ".f95", ".F95", ".f03", ".F03", ".f08", ".F08"};
    const char *dot = strrchr(word, '.');
    for (size_t i = 0; dot && *word != '-' && i < sizeof endings / sizeof *endings; i++)
        if (strcmp(dot, endings[i]) == 0)
            return true;
    return false;
}
