#include "build/git.h"

#include "run/command.h"

GString *git_run(const char *directory, char *const *env, const char *const *words, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* Neither a refreshed index nor a file monitor may be left in the user's repository. */
    g_strv_builder_add_many(builder, "git", "--no-optional-locks", "-c", "core.fsmonitor=false",
                            NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    Launch launch = {.argv = argv, .env = env, .directory = directory, .output = OUTPUT_CAPTURE};
    g_auto(LaunchResult) result = {0};
    if (!command_try(&launch, &result, error))
        return NULL;
    if (!launch_result_check(&result, error)) {
        g_prefix_error(error, "git: ");
        return NULL;
    }
    return g_steal_pointer(&result.output);
}

char *git_output(const char *directory, GError **error, ...)
{
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    va_list arguments;
    va_start(arguments, error);
    for (char *word; (word = va_arg(arguments, char *));)
        g_ptr_array_add(words, word);
    va_end(arguments);
    g_ptr_array_add(words, NULL);

    GString *output = git_run(directory, NULL, (const char *const *)words->pdata, error);
    if (!output)
        return NULL;
    if (g_str_has_suffix(output->str, "\n"))
        g_string_truncate(output, output->len - 1);
    return g_string_free(output, false);
}

bool git_is_shallow(const char *directory)
{
    g_autofree char *answer =
        git_output(directory, NULL, "rev-parse", "--is-shallow-repository", NULL);
    return g_strcmp0(answer, "true") == 0;
}

static char *verify(const char *directory, const char *name)
{
    return git_output(directory, NULL, "rev-parse", "--verify", "--quiet", "--end-of-options", name,
                      NULL);
}

char *git_resolve(const char *directory, const char *revision, GError **error)
{
    /* A suffix would become part of a search such as ":/fix". */
    g_autofree char *object =
        strchr(revision, ':') ? verify(directory, revision) : g_strdup(revision);
    g_autofree char *peeled = object ? g_strconcat(object, "^{commit}", NULL) : NULL;
    char *commit = peeled && *peeled != '^' ? verify(directory, peeled) : NULL;
    if (commit)
        return commit;

    g_autofree char *git_dir = git_output(directory, error, "rev-parse", "--git-dir", NULL);
    if (!git_dir)
        g_prefix_error(error, "cannot look up the revision '%s': ", revision);
    else
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "unknown revision '%s'%s", revision,
                    git_is_shallow(directory)
                        ? "; this is a shallow clone, so try `git fetch --unshallow`"
                        : "");
    return NULL;
}

char *const *git_local_variables(void)
{
    static char *const names[] = {"GIT_DIR",
                                  "GIT_WORK_TREE",
                                  "GIT_INDEX_FILE",
                                  "GIT_COMMON_DIR",
                                  "GIT_OBJECT_DIRECTORY",
                                  "GIT_PREFIX",
                                  NULL};
    return names;
}
