/* Git, through the `git` command. `directory` may be NULL for the current folder. */
#pragma once

#include "base/error.h"

/* The output of `git WORD...`, without its final newline. A failure carries git's own message. */
char *git_output(const char *directory, GError **error, ...) G_GNUC_NULL_TERMINATED;

/* The same for output that may hold NULs. `env` is as in Launch, and may be NULL. */
GString *git_run(const char *directory, char *const *env, const char *const *words, GError **error);

/* The full hash of the commit that `revision` names. The error tells an unknown revision from a
 * folder that is in no repository, and mentions a shallow clone. */
char *git_resolve(const char *directory, const char *revision, GError **error);

bool git_is_shallow(const char *directory);

/* Names the variables that tie git to one repository, so as to unset them. Ends with NULL. */
char *const *git_local_variables(void);
