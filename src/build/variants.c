#include "build/variants.h"

#include "base/progress.h"
#include "build/disk.h"

/* A large link takes gigabytes. */
enum { MOST_LINKS_AT_ONCE = 4 };

struct Variants {
    Workspace *workspaces[2];
    GPtrArray *targets[2];
    GQueue running; /* the Launchers of unfinished links */
};

static bool finish_links(Variants *variants, guint leave, GError **error)
{
    bool ok = true;
    while (variants->running.length > leave)
        ok = link_finish(g_queue_pop_head(&variants->running), ok ? error : NULL) && ok;
    return ok;
}

void variants_free(Variants *variants)
{
    if (!variants)
        return;
    finish_links(variants, 0, NULL);
    for (int side = 0; side < 2; side++) {
        if (variants->workspaces[side])
            workspace_restore(variants->workspaces[side], NULL);
        g_ptr_array_unref(variants->targets[side]);
    }
    g_free(variants);
}

/* The names of the code files that lie in the copy and can be relinked. */
static GPtrArray *relinkable(const Workspace *workspace, char *const *code_files, GPtrArray *notes,
                             GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const char *unknown = NULL;
    for (; code_files && *code_files; code_files++) {
        const char *name = path_within(*code_files, workspace->tree);
        if (name && target_is_known(workspace, name))
            g_ptr_array_add(names, (char *)name);
        else if (name)
            unknown = name;
    }
    if (names->len > 0 && unknown)
        g_ptr_array_add(notes, g_strdup_printf("`%s` of %s kept its layout, because its link "
                                               "bypassed the compiler wrappers.",
                                               unknown, workspace->name));
    if (names->len > 0)
        return g_steal_pointer(&names);
    if (unknown)
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED,
                    "the build of %s made `%s` without the compiler wrappers, which see a compiler "
                    "that is found through PATH, CC or CXX, or run as `$WHYSLOWER_WRAP COMPILER`",
                    workspace->name, unknown);
    else
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED,
                    "%s runs no program or library that its build linked", workspace->name);
    return NULL;
}

static bool open_targets(Variants *variants, guint side, const GPtrArray *names, GPtrArray *notes,
                         GError **error)
{
    for (guint i = 0; i < names->len; i++) {
        Target *target = target_open(variants->workspaces[side], names->pdata[i], notes, error);
        if (!target) {
            g_prefix_error(error, "`%s` of %s could not be relinked: ", (char *)names->pdata[i],
                           variants->workspaces[side]->name);
            return false;
        }
        g_ptr_array_add(variants->targets[side], target);
    }
    return true;
}

Variants *variants_open(Subject *const sides[2], char *const *const code_files[2], GPtrArray *notes,
                        GError **error)
{
    g_autoptr(Variants) variants = g_new0(Variants, 1);
    for (int side = 0; side < 2; side++) {
        variants->workspaces[side] = workspace_of(sides[side]);
        variants->targets[side] = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);
    }
    if (!variants->workspaces[0] || !variants->workspaces[1]) {
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "the sides were not made with --build");
        return NULL;
    }
    /* Both are looked at before either is built again. */
    g_autoptr(GPtrArray) first = relinkable(variants->workspaces[0], code_files[0], notes, error);
    g_autoptr(GPtrArray) second =
        first ? relinkable(variants->workspaces[1], code_files[1], notes, error) : NULL;
    bool ok = second && open_targets(variants, 0, first, notes, error) &&
              open_targets(variants, 1, second, notes, error);
    progress_clear();
    return ok ? g_steal_pointer(&variants) : NULL;
}

static const Target *counterpart(const Variants *variants, guint side, const Target *target)
{
    const GPtrArray *others = variants->targets[!side];
    for (guint i = 0; i < others->len; i++)
        if (g_str_equal(((Target *)others->pdata[i])->name, target->name))
            return others->pdata[i];
    return others->len == 1 && variants->targets[side]->len == 1 ? others->pdata[0] : NULL;
}

static char *seed_folder(const Workspace *workspace, guint32 seed)
{
    return g_strdup_printf("%s/" WORK_VARIANTS "/%u", workspace->entry.folder, seed);
}

/* Where the file waits while it is not installed. */
static char *stored_path(const Target *target, const char *name, guint32 seed)
{
    if (seed == 0)
        return g_build_filename(target->workspace->entry.folder, WORK_SAVED, name, NULL);
    g_autofree char *folder = seed_folder(target->workspace, seed);
    return g_build_filename(folder, WORK_TREE, target->name, NULL);
}

static bool make_target(Variants *variants, guint side, const Target *target, guint32 seed,
                        Movement *movement, GError **error)
{
    /* One folder for both sides, so that they share the object that shifts the heap. */
    g_autofree char *folder = seed_folder(variants->workspaces[0], seed);
    g_autofree char *output = stored_path(target, target->name, seed);
    /* Sides that share a build write the same files. */
    guint room = variants->workspaces[0] == variants->workspaces[1]
                     ? 1
                     : MIN(g_get_num_processors(), MOST_LINKS_AT_ONCE);
    if (!finish_links(variants, room - 1, error))
        return false;
    g_auto(GStrv) options =
        target_arrange(target, counterpart(variants, side, target), seed, folder, output, error);
    Launcher *link = options ? link_start(target->link, options, output, error) : NULL;
    if (!link)
        return false;
    g_queue_push_tail(&variants->running, link);
    if (!movement)
        return true;
    Movement found;
    if (!finish_links(variants, 0, error) || !target_check(target, output, &found, error))
        return false;
    movement->functions += found.functions;
    movement->moved += found.moved;
    return true;
}

bool variants_make(Variants *variants, guint side, guint32 seed, Movement *movement, GError **error)
{
    for (guint i = 0; i < variants->targets[side]->len; i++) {
        if (!make_target(variants, side, variants->targets[side]->pdata[i], seed, movement,
                         error)) {
            g_prefix_error(error, "relinking with seed %u failed: ", seed);
            return false;
        }
    }
    return true;
}

void variants_drop(Variants *variants, guint32 seed)
{
    finish_links(variants, 0, NULL);
    for (int side = 0; side < 2; side++) {
        g_autofree char *folder = seed_folder(variants->workspaces[side], seed);
        tree_remove(folder);
    }
}

static bool install_at(const Target *target, const char *name, guint32 seed, GError **error)
{
    g_autofree char *path = g_build_filename(target->workspace->tree, name, NULL);
    g_autofree char *saved = stored_path(target, name, 0),
                    *wanted = stored_path(target, name, seed);
    g_autofree char *parent = g_path_get_dirname(saved);
    if (!g_file_test(saved, G_FILE_TEST_EXISTS) &&
        !(disk_make_folder(parent, error) && disk_link(path, saved, error)))
        return false;
    return disk_link(wanted, path, error);
}

bool variants_install(Variants *variants, guint side, guint32 seed, GError **error)
{
    if (!finish_links(variants, 0, error))
        return false;
    for (guint i = 0; i < variants->targets[side]->len; i++) {
        const Target *target = variants->targets[side]->pdata[i];
        if (!install_at(target, target->name, seed, error))
            return false;
        /* If the build copied it, a relinked program's run path or `cargo run` finds the first. */
        const char *first = path_within(target->link->output_path, target->workspace->tree);
        if (first && !g_str_equal(first, target->name) &&
            disk_has(target->workspace->tree, first) && !install_at(target, first, seed, error))
            return false;
    }
    return true;
}

static void append_options(GString *text, GStrv options)
{
    for (char **option = options; *option; option++) {
        bool is_object = g_str_has_suffix(*option, ".o");
        bool takes_value = g_str_equal(*option, "-z") || g_str_equal(*option, "-T");
        g_autofree char *word = g_strconcat(is_object ? "" : "-Wl,", *option,
                                            takes_value ? "," : NULL, option[1], NULL);
        bool is_plain = g_regex_match_simple("^[-\\w,./=]+$", word, G_REGEX_RAW, 0);
        g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);
        g_string_append_printf(text, "%s%s", option == options ? "" : " ", quoted);
        option += takes_value;
    }
}

char *variants_options(Variants *variants, guint side, guint32 seed, GError **error)
{
    g_autofree char *name = g_strdup_printf("%s %u", variants->workspaces[side]->key, seed);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    CacheEntry entry;
    if (!cache_claim(key, &entry, error))
        return NULL;
    const GPtrArray *targets = variants->targets[side];
    g_autoptr(GString) text = g_string_new("");
    bool ok = true;
    for (guint i = 0; ok && i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        g_autofree char *stem = g_build_filename(entry.folder, "scripts", target->name, NULL);
        g_auto(GStrv) options = target_arrange(target, counterpart(variants, side, target), seed,
                                               entry.folder, stem, error);
        if (targets->len > 1)
            g_string_append_printf(text, "%s%s: ", i ? "\n" : "", target->name);
        if ((ok = options))
            append_options(text, options);
    }
    cache_release(&entry);
    return ok ? g_strdup(text->str) : NULL;
}
