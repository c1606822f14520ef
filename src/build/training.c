#include "build/training.h"

#include "build/disk.h"
#include "build/wrappers.h"
#include "run/command.h"

#define MERGED_PROFILE WORK_PROFILE "/merged.profdata"

/* The tool that belongs to this Clang, since raw profiles differ between versions. */
static char *find_profdata(const GPtrArray *compiles)
{
    for (guint i = 0; i < compiles->len; i++) {
        const CompileRecord *record = compiles->pdata[i];
        if (!record->is_clang)
            continue;
        g_autofree char *real = realpath(record->compiler, NULL);
        g_autofree char *folder = real ? g_path_get_dirname(real) : NULL;
        if (folder && disk_has(folder, "llvm-profdata"))
            return g_build_filename(folder, "llvm-profdata", NULL);
    }
    return g_strdup("llvm-profdata");
}

static bool merge_raw_profiles(const Workspace *workspace, const GPtrArray *compiles,
                               const GPtrArray *files, GError **error)
{
    g_autofree char *tool = find_profdata(compiles);
    g_autofree char *merged = workspace_path(workspace, MERGED_PROFILE);
    g_autofree char *profile = workspace_path(workspace, WORK_PROFILE);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, tool, "merge", "-o", merged, NULL);
    guint raw = 0;
    for (guint i = 0; i < files->len; i++) {
        if (g_str_has_suffix(files->pdata[i], ".profraw")) {
            g_strv_builder_add(builder, files->pdata[i]);
            raw++;
        }
    }
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    if (raw == 0 || command_run(&(Launch){.argv = argv, .directory = profile}, error))
        return true;
    g_prefix_error(error, "cannot merge the profiles of %s with %s: ", workspace->name, tool);
    return false;
}

static bool collect_profile(const Workspace *workspace, GError **error)
{
    g_autofree char *wrappers = workspace_path(workspace, WORK_WRAPPERS);
    g_autofree char *profile = workspace_path(workspace, WORK_PROFILE);
    g_autoptr(GPtrArray) compiles = wrappers_compiles(wrappers, error);
    g_autoptr(GPtrArray) files = compiles ? tree_list(profile, error) : NULL;
    if (!files)
        return false;
    if (files->len > 0)
        return merge_raw_profiles(workspace, compiles, files, error);
    return fail(error, "the training of %s left no profile: %s", workspace->name,
                compiles->len > 0
                    ? "--train must run the program that was built, and let it exit normally"
                    : "the build ran no GCC or Clang by way of PATH, CC or CXX");
}

bool training_run(Workspace *workspace, GError **error)
{
    g_autofree char *profile = workspace_path(workspace, WORK_PROFILE);
    g_autofree char *generate = g_strconcat("-fprofile-generate=", profile, NULL);
    Pass pass = {.what = "instrumented build",
                 .wrappers = WORK_WRAPPERS,
                 .gcc_flags = (char *[]){generate, "-fprofile-update=prefer-atomic", NULL},
                 .clang_flags = (char *[]){generate, NULL}};
    if (!workspace_run(workspace, &pass, error))
        return false;
    /* What ran during the build, such as configure's probes, is no part of the training. */
    tree_remove(profile);
    pass.what = "training";
    pass.command = workspace->recipe->train;
    return disk_make_folder(profile, error) && workspace_run(workspace, &pass, error) &&
           collect_profile(workspace, error);
}

void training_add_flags(const Workspace *workspace, GStrvBuilder *gcc, GStrvBuilder *clang)
{
    g_autofree char *for_gcc =
        g_strdup_printf("-fprofile-use=%s/" WORK_PROFILE, workspace->entry.folder);
    g_autofree char *for_clang =
        g_strdup_printf("-fprofile-use=%s/" MERGED_PROFILE, workspace->entry.folder);
    /* Code that the training never reached must not fail a build with -Werror. */
    if (disk_has(workspace->entry.folder, WORK_PROFILE))
        g_strv_builder_add_many(gcc, for_gcc, "-Wno-missing-profile", NULL);
    if (disk_has(workspace->entry.folder, MERGED_PROFILE))
        g_strv_builder_add_many(clang, for_clang, "-Wno-profile-instr-unprofiled",
                                "-Wno-backend-plugin", NULL);
}
