#include "build/strays.h"

#include "build/disk.h"
#include "build/links.h"
#include "build/wrappers.h"

static const char *within_original(const Workspace *workspace, const char *path)
{
    return path_within(path, workspace->entry.folder) ? NULL
                                                      : path_within(path, workspace->source->root);
}

static bool check_build(const Workspace *workspace, const char *wrappers, GError **error)
{
    g_autoptr(GPtrArray) compiles = wrappers_compiles(wrappers, NULL);
    for (guint i = 0; compiles && i < compiles->len; i++) {
        const CompileRecord *record = compiles->pdata[i];
        if (within_original(workspace, record->directory))
            return fail_usage(error,
                              "the build of %s compiled in %s, not in its copy; --build starts in "
                              "the copy, so give it relative paths",
                              workspace->name, record->directory);
    }
    return true;
}

static bool check_program(const Workspace *workspace, const char *wrappers, const char *program,
                          GError **error)
{
    g_autofree char *real = *program == '/' ? realpath(program, NULL) : NULL;
    if (!real || !file_starts_with(real, "\177ELF"))
        return true;
    const char *name = within_original(workspace, real);
    g_autofree char *twin = name ? g_build_filename(workspace->tree, name, NULL) : NULL;
    g_autoptr(Link) link = link_that_made(wrappers, twin ? twin : real, workspace->tree, NULL);
    return !link ||
           fail_usage(error,
                      "--run starts %s, which is outside the copy of %s; --build and --run "
                      "start in the copy, so give them relative paths",
                      program, workspace->name);
}

bool strays_check(const Workspace *workspace, const Subject *subject, GError **error)
{
    g_autofree char *wrappers = workspace_path(workspace, WORK_WRAPPERS);
    g_auto(GStrv) words = NULL;
    return check_build(workspace, wrappers, error) &&
           (!g_shell_parse_argv(recipe_command(subject->recipe), NULL, &words, NULL) ||
            check_program(workspace, wrappers, words[0], error));
}
