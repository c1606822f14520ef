#include "build/revision.h"

#include "build/disk.h"
#include "build/git.h"

#define GITLINK_MODE "160000 "

typedef struct {
    char *git_dir;
    char *checkout; /* where its files are or would be in the user's checkout */
    char *copy;
    const char *commit;
    const char *index; /* a file of our own */
    GPtrArray *absent;
} Export;

static bool export_tree(const Export *export, GError **error);

static GString *run_in_copy(const Export *export, const char *const *words, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)git_local_variables());
    g_autofree char *index = g_strconcat("GIT_INDEX_FILE=", export->index, NULL);
    g_strv_builder_add(builder, index);
    g_auto(GStrv) env = g_strv_builder_end(builder);

    g_strv_builder_add_many(builder, "--git-dir", export->git_dir, "--work-tree", export->copy,
                            "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c",
                            "submodule.recurse=false", "-c", "core.hooksPath=/dev/null", NULL);
    g_strv_builder_addv(builder, (const char **)words);
    g_auto(GStrv) all = g_strv_builder_end(builder);
    return git_run(export->copy, env, (const char *const *)all, error);
}

/* The name under which .gitmodules lists the path, or NULL. */
static char *submodule_name(const Export *export, const char *path)
{
    g_autoptr(GString) settings = run_in_copy(
        export,
        (const char *[]){"config", "-z", "-f", ".gitmodules", "--get-regexp", "\\.path$", NULL},
        NULL);
    if (!settings)
        return NULL;
    g_autoptr(GPtrArray) entries = split_at_nuls(settings->str, settings->len);
    g_autofree char *ending = g_strconcat(".path\n", path, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const char *entry = entries->pdata[i], *name = strchr(entry, '.') + 1;
        if (g_str_has_suffix(name, ending) && !strstr(name, ".."))
            return g_strndup(name, strlen(name) - strlen(ending));
    }
    return NULL;
}

/* By name first: at another revision the path may hold another submodule, or none. */
static char *submodule_repository(const Export *export, const char *path)
{
    g_autofree char *name = submodule_name(export, path);
    const char *homes[] = {"modules", "../../modules"}; /* the second for a linked worktree */
    for (int i = 0; name && i < (disk_has(export->git_dir, "commondir") ? 2 : 1); i++) {
        g_autofree char *stored = g_build_filename(export->git_dir, homes[i], name, NULL);
        if (disk_has(stored, "HEAD"))
            return g_steal_pointer(&stored);
    }
    g_autofree char *marker = g_build_filename(export->checkout, path, ".git", NULL);
    return git_output(NULL, NULL, "rev-parse", "--resolve-git-dir", marker, NULL);
}

static bool export_submodule(const Export *parent, const char *commit, const char *path,
                             GError **error)
{
    g_autofree char *git_dir = submodule_repository(parent, path);
    g_autofree char *checkout = g_build_filename(parent->checkout, path, NULL);
    g_autofree char *copy = g_build_filename(parent->copy, path, NULL);
    if (!git_dir) {
        g_ptr_array_add(parent->absent, g_strdup(path));
        return true;
    }
    Export export = {git_dir, checkout, copy, commit, parent->index, parent->absent};
    if (disk_make_folder(copy, error) && export_tree(&export, error))
        return true;
    g_prefix_error(error, "the submodule %s may lack the commit %.12s; fetch it there: ", path,
                   commit);
    return false;
}

static bool export_submodules(const Export *export, GError **error)
{
    g_autoptr(GString) listing =
        run_in_copy(export, (const char *[]){"ls-tree", "-rz", export->commit, NULL}, error);
    if (!listing)
        return false;
    g_autoptr(GPtrArray) entries = split_at_nuls(listing->str, listing->len);
    for (guint i = 0; i < entries->len; i++) {
        if (!g_str_has_prefix(entries->pdata[i], GITLINK_MODE))
            continue;
        /* MODE TYPE HASH, a tab, and the path */
        g_auto(GStrv) parts = g_strsplit(entries->pdata[i], "\t", 2);
        if (!export_submodule(export, strrchr(parts[0], ' ') + 1, parts[1], error))
            return false;
    }
    return true;
}

static bool export_tree(const Export *export, GError **error)
{
    g_autoptr(GString) output = run_in_copy(
        export, (const char *[]){"read-tree", "--reset", "-u", export->commit, NULL}, error);
    tree_remove(export->index);
    return output && (!disk_has(export->copy, ".gitmodules") || export_submodules(export, error));
}

bool revision_copy(const char *root, const char *commit, const char *copy, GPtrArray *absent,
                   GError **error)
{
    g_autofree char *git_dir = git_output(root, error, "rev-parse", "--absolute-git-dir", NULL);
    g_autofree char *index = g_strconcat(copy, ".index", NULL);
    g_autofree char *lock = g_strconcat(index, ".lock", NULL);
    tree_remove(lock);
    tree_remove(index);
    Export export = {git_dir, (char *)root, (char *)copy, commit, index, absent};
    if (git_dir && export_tree(&export, error))
        return true;
    /* Git does not say why it cannot write. */
    g_prefix_error(error, "cannot copy %.12s to %s%s: ", commit, copy,
                   disk_has_room(copy) ? "" : ", whose disk is full");
    return false;
}
