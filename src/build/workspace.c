#include "build/workspace.h"

#include "build/disk.h"
#include "build/git.h"
#include "build/inputs.h"
#include "build/manifest.h"
#include "build/protocol.h"
#include "build/training.h"
#include "build/wrappers.h"

char *workspace_path(const Workspace *workspace, const char *name)
{
    return g_build_filename(workspace->entry.folder, name, NULL);
}

bool recipe_trains(const Recipe *recipe)
{
    return recipe->train && recipe->train[strspn(recipe->train, " \t\n")];
}

/* Git must find no repository around the copy. */
static GStrv build_environment(const Workspace *workspace)
{
    g_autoptr(GStrvBuilder) changes = g_strv_builder_new();
    g_autofree char *ceiling =
        g_strconcat("GIT_CEILING_DIRECTORIES=", workspace->entry.folder, NULL);
    g_autofree char *here = g_strconcat("PWD=", workspace->directory, NULL);
    g_strv_builder_addv(changes, (const char **)git_local_variables());
    g_strv_builder_add_many(changes, ceiling, here, "OLDPWD", "MAKELEVEL", NULL);
    if (workspace->recipe->env)
        g_strv_builder_addv(changes, (const char **)workspace->recipe->env);
    return g_strv_builder_end(changes);
}

static void mention_absent_submodules(const Source *source, GError **error)
{
    if (!error || source->absent->len == 0 || (*error)->domain != BUILD_ERROR)
        return;
    char *message = g_strdup_printf("%s\nThe submodule %s is empty, since it was never checked "
                                    "out here: try `git submodule update --init --recursive`",
                                    (*error)->message, (char *)source->absent->pdata[0]);
    g_free((*error)->message);
    (*error)->message = message;
}

bool workspace_run(Workspace *workspace, const Pass *pass, GError **error)
{
    g_autofree char *wrappers = workspace_path(workspace, pass->wrappers);
    if (!pass->command) {
        tree_remove(workspace->tree);
        tree_remove(wrappers);
        g_autofree char *kept = workspace_path(workspace, WORK_SOURCE);
        if (!source_keep(workspace->source, kept, error) ||
            !source_copy(workspace->source, workspace->tree, error))
            return false;
    }
    const Recipe *recipe = workspace->recipe;
    g_auto(GStrv) argv =
        recipe_shell_argv(recipe, pass->command ? pass->command : recipe->build, error);
    g_auto(GStrv) env = build_environment(workspace);
    g_autofree char *log = workspace_path(workspace, BUILD_LOG);
    g_autofree char *title = g_strdup_printf("the %s of %s", pass->what, workspace->name);
    WrappedBuild build = {.folder = wrappers,
                          .title = title,
                          .argv = argv,
                          .directory = workspace->directory,
                          .env = env,
                          .gcc_flags = pass->gcc_flags,
                          .clang_flags = pass->clang_flags,
                          .log = log,
                          .keep_links = true,
                          .watched_folder = workspace->watched ? workspace->entry.folder : NULL};
    if (argv && wrappers_run(&build, error))
        return true;
    mention_absent_submodules(workspace->source, error);
    return false;
}

/* A build with the profile, if there is one, and `more` flags. */
static bool run_final(Workspace *workspace, Pass pass, const char **more, GError **error)
{
    g_autoptr(GStrvBuilder) gcc = g_strv_builder_new(), clang = g_strv_builder_new();
    training_add_flags(workspace, gcc, clang);
    g_strv_builder_addv(gcc, more);
    g_strv_builder_addv(clang, more);
    g_auto(GStrv) gcc_flags = g_strv_builder_end(gcc), clang_flags = g_strv_builder_end(clang);
    pass.gcc_flags = gcc_flags;
    pass.clang_flags = clang_flags;
    return workspace_run(workspace, &pass, error);
}

static bool write_manifest(const Workspace *workspace, GError **error)
{
    g_autoptr(GPtrArray) inputs = workspace->watched ? inputs_of(workspace->entry.folder) : NULL;
    /* The same revision makes another copy once these are checked out. */
    for (guint i = 0; inputs && i < workspace->source->absent->len; i++) {
        g_autofree char *marker = g_build_filename(
            workspace->source->root, workspace->source->absent->pdata[i], ".git", NULL);
        g_ptr_array_add(inputs, input_as_it_is(marker));
    }
    disk_remove(workspace->entry.folder, BUILD_SIGHTS);
    g_autofree char *path = workspace_path(workspace, CACHE_MANIFEST);
    return manifest_write(path, workspace->tree, inputs, error);
}

static void clear_folder(const Workspace *workspace, const char *spared)
{
    disk_remove(workspace->entry.folder, CACHE_MANIFEST);
    g_autoptr(GDir) listing = g_dir_open(workspace->entry.folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_strcmp0(name, spared) != 0)
            disk_remove(workspace->entry.folder, name);
}

static bool run_passes(Workspace *workspace, GError **error)
{
    return (!recipe_trains(workspace->recipe) || training_run(workspace, error)) &&
           run_final(workspace, (Pass){.what = "build", .wrappers = WORK_WRAPPERS},
                     (const char *[]){NULL}, error);
}

bool workspace_build(Workspace *workspace, GError **error)
{
    clear_folder(workspace, NULL);
    workspace->watched = true;
    bool ok = run_passes(workspace, error);
    if (inputs_were_given_up(workspace->entry.folder)) {
        g_clear_error(error);
        workspace->watched = false;
        disk_remove(workspace->entry.folder, WORK_PROFILE);
        ok = run_passes(workspace, error);
    }
    ok = ok && write_manifest(workspace, error);
    workspace->watched = false;
    if (!ok)
        clear_folder(workspace, BUILD_LOG);
    cache_account(&workspace->entry);
    return ok;
}

static bool bring_back_tree(const Workspace *workspace, GError **error)
{
    if (!disk_has(workspace->entry.folder, WORK_ASIDE))
        return true;
    g_autofree char *aside = workspace_path(workspace, WORK_ASIDE);
    tree_remove(workspace->tree);
    return disk_rename(aside, workspace->tree, error);
}

bool workspace_build_split(Workspace *workspace, GError **error)
{
    if (disk_has(workspace->entry.folder, WORK_SPLIT_TREE))
        return true;
    /* On AArch64, variables in sections of their own can no longer be reached from one anchor,
     * which would change the code. */
    const char *flags[] = {"-ffunction-sections",
#ifndef __aarch64__
                           "-fdata-sections",
#endif
                           NULL};
    g_autofree char *aside = workspace_path(workspace, WORK_ASIDE);
    g_autofree char *split = workspace_path(workspace, WORK_SPLIT_TREE);
    Pass pass = {.what = "build for relinking", .wrappers = WORK_SPLIT_WRAPPERS};
    bool ok = disk_rename(workspace->tree, aside, error) &&
              run_final(workspace, pass, flags, error) &&
              disk_rename(workspace->tree, split, error);
    ok = bring_back_tree(workspace, ok ? error : NULL) && ok;
    cache_account(&workspace->entry);
    return ok;
}

bool workspace_restore(const Workspace *workspace, GError **error)
{
    if (!bring_back_tree(workspace, error))
        return false;
    g_autofree char *saved = workspace_path(workspace, WORK_SAVED);
    g_autoptr(GPtrArray) files = tree_list(saved, NULL);
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *from = g_build_filename(saved, files->pdata[i], NULL);
        g_autofree char *to = g_build_filename(workspace->tree, files->pdata[i], NULL);
        if (!disk_rename(from, to, error))
            return false;
    }
    tree_remove(saved);
    disk_remove(workspace->entry.folder, WORK_VARIANTS);
    return true;
}
