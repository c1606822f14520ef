#include "build/build.h"

#include "build/disk.h"
#include "build/manifest.h"
#include "build/strays.h"
#include "build/toolchain.h"
#include "build/workspace.h"
#include "build/wrappers.h"

/* The Workspaces that this process holds. */
static GPtrArray *held;

static void workspace_free(void *data)
{
    Workspace *workspace = data;
    cache_release(&workspace->entry);
    g_free(workspace->key);
    source_free(workspace->source);
    recipe_free(workspace->recipe);
    g_free(workspace->name);
    g_free(workspace->tree);
    g_free(workspace->directory);
    g_free(workspace);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

static void release_all(void)
{
    /* Newest first, so that the ends of a search, which resuming it needs, are evicted last. */
    while (held->len)
        g_ptr_array_remove_index(held, held->len - 1);
    g_clear_pointer(&held, g_ptr_array_unref);
    cache_trim();
}

static Workspace *held_with_key(const char *key)
{
    for (guint i = 0; held && i < held->len; i++)
        if (g_str_equal(((Workspace *)held->pdata[i])->key, key))
            return held->pdata[i];
    return NULL;
}

Workspace *workspace_of(const Subject *subject)
{
    for (guint i = 0; held && i < held->len; i++)
        if (g_strcmp0(((Workspace *)held->pdata[i])->directory, subject->directory) == 0)
            return held->pdata[i];
    return NULL;
}

/* Covers all that is known before building; the manifest covers what the build turns out to read.
 */
static char *key_for(const Recipe *recipe, const Source *source)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    const char *facts[] = {WHYSLOWER_VERSION, source->root,
                           source->digest,    source->prefix,
                           recipe->build,     recipe_trains(recipe) ? recipe->train : NULL,
                           recipe->shell};
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++)
        digest_add(digest, facts[i]);
    g_auto(GStrv) environment = environment_with(recipe->env);
    toolchain_digest(digest, environment);
    return g_strdup(g_checksum_get_string(digest));
}

static bool claim_and_build(Workspace *workspace, GError **error)
{
    if (!cache_claim(workspace->key, &workspace->entry, error))
        return false;
    workspace->tree = workspace_path(workspace, WORK_TREE);
    workspace->directory = g_canonicalize_filename(workspace->source->prefix, workspace->tree);
    g_autofree char *manifest = workspace_path(workspace, CACHE_MANIFEST);
    return (workspace_restore(workspace, NULL) && manifest_reuse(manifest, workspace->tree)) ||
           workspace_build(workspace, error);
}

/* One target folder for all sides would have Cargo take one side's files for another's. */
static void keep_cargo_inside(Recipe *recipe)
{
    if (g_getenv("CARGO_TARGET_DIR"))
        recipe->env = g_environ_setenv(recipe->env, "CARGO_TARGET_DIR", "target", false);
}

static Workspace *obtain(Subject *subject, GError **error)
{
    keep_cargo_inside(subject->recipe);
    const Recipe *recipe = subject->recipe;
    const char *label = subject->label;
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
    if (!(workspace->source = source_open(recipe->side, error)))
        return NULL;
    subject->commit = g_strdup(workspace->source->commit);
    workspace->key = key_for(recipe, workspace->source);
    Workspace *known = held_with_key(workspace->key);
    if (known)
        return known;
    workspace->recipe = recipe_copy(recipe);
    workspace->name = g_str_has_prefix(recipe->side, label)
                          ? g_strdup(label)
                          : g_strdup_printf("%s (%s)", label, recipe->side);
    if (!claim_and_build(workspace, error))
        return NULL;
    if (!held) {
        held = g_ptr_array_new_with_free_func(workspace_free);
        atexit(release_all);
    }
    g_ptr_array_add(held, workspace);
    return g_steal_pointer(&workspace);
}

Subject *build_subject(const Recipe *recipe, const char *label, bool through_shell, GError **error)
{
    g_autoptr(Subject) subject = subject_new(recipe, label, through_shell, error);
    Workspace *workspace = subject ? obtain(subject, error) : NULL;
    if (!workspace || !strays_check(workspace, subject, error))
        return NULL;
    subject->directory = g_strdup(workspace->directory);
    return g_steal_pointer(&subject);
}

bool error_is_failed_build(const GError *error)
{
    return error && error->domain == BUILD_ERROR;
}

char *build_key(const Recipe *recipe)
{
    g_autoptr(Source) source = source_open(recipe->side, NULL);
    g_autoptr(Recipe) used = recipe_copy(recipe);
    keep_cargo_inside(used);
    return source ? key_for(used, source) : NULL;
}

bool build_is_current(const char *key)
{
    g_autofree char *folder = cache_peek(key);
    g_autofree char *manifest = folder ? g_build_filename(folder, CACHE_MANIFEST, NULL) : NULL;
    return manifest && manifest_is_current(manifest);
}
