/* What a GCC command really did, by asking the compiler itself. */
#pragma once

#include "base/error.h"

/* One run of the compiler proper (cc1, cc1plus, f951), as `gcc -###` shows it. */
typedef struct {
    char *compiler; /* its version and target */
    char *program;
    char *source;
    GStrv flags;        /* expanded, without those for outputs, warnings and profiles */
    GStrv arguments;    /* the same as separate words, with those that only find headers */
    char *stem;         /* of its .gcno file, absolute or relative to where it ran */
    char *profile_dir;  /* from -fprofile-use=DIR or -fprofile-dir, or NULL */
    char *profile_root; /* from -fprofile-prefix-path, or NULL */
} CompileJob;

/* The CompileJobs in the output of `gcc -###`. */
GPtrArray *compile_jobs_parse(const char *text);

/* The name under `profile_dir` at which GCC looks for the counts of a job run in `directory`. */
char *compile_job_profile_name(const CompileJob *job, const char *directory);
