#include "build/target.h"

#include "base/progress.h"
#include "binary/diff.h"
#include "build/arrange.h"
#include "build/disk.h"
#include "build/wrappers.h"
#include "run/command.h"

/* lld tries each line of a script on each section. */
enum { MOST_PIECES_IN_LLD_SCRIPT = 8000 };

#ifdef __aarch64__
#define BRANCH_PROTECTION "-mbranch-protection=standard"
#else
#define BRANCH_PROTECTION "-fcf-protection"
#endif

void target_free(Target *target)
{
    if (!target)
        return;
    g_free(target->name);
    link_free(target->link);
    g_free(target->reference);
    g_clear_pointer(&target->pieces, g_hash_table_unref);
    g_free(target);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Target, target_free)

/* Only instructions count. A linker cannot change data, but what lies next to a variable does
 * change, and with it what an address just past its end seems to refer to. For the same reason a
 * few functions may seem to differ in an operand that the linker fills in, at the same size. */
static bool compare_code(const char *before_path, const char *after_path, Movement *movement,
                         GError **error)
{
    g_autoptr(Binary) before = binary_open(before_path, error);
    g_autoptr(Binary) after = before ? binary_open(after_path, error) : NULL;
    g_autoptr(BinaryDiff) diff = after ? binary_diff_new(before, after, error) : NULL;
    if (!diff)
        return false;
    *movement = (Movement){0};
    guint tolerated = 2 + binary_diff_size(diff) / 200;
    for (guint i = 0; i < binary_diff_size(diff); i++) {
        const FunctionPair *pair = binary_diff_at(diff, i);
        if (!pair->sides[0] || !pair->sides[1])
            continue;
        if (pair->status == FUNCTION_CHANGED && pair->change == CHANGE_INSTRUCTIONS &&
            (pair->sides[0]->size != pair->sides[1]->size || tolerated-- == 0))
            return fail(error, "the code of `%s` came out differently", function_pair_name(pair));
        movement->functions++;
        movement->moved += pair->sides[0]->address != pair->sides[1]->address;
    }
    return true;
}

bool target_check(const Target *target, const char *variant, Movement *movement, GError **error)
{
    return compare_code(target->reference, variant, movement, error);
}

static Link *find_link(const Workspace *workspace, const char *name, bool split)
{
    g_autofree char *wrappers =
        workspace_path(workspace, split ? WORK_SPLIT_WRAPPERS : WORK_WRAPPERS);
    g_autofree char *tree = workspace_path(workspace, split ? WORK_SPLIT_TREE : WORK_TREE);
    g_autofree char *file = g_build_filename(tree, name, NULL);
    return link_that_made(wrappers, file, workspace->tree, split ? tree : NULL);
}

bool target_is_known(const Workspace *workspace, const char *name)
{
    g_autoptr(Link) link = find_link(workspace, name, false);
    return link;
}

/* Rust's compiler, which we do not wrap, always makes them. */
static bool has_function_sections(const Workspace *workspace)
{
    g_autofree char *wrappers = workspace_path(workspace, WORK_WRAPPERS);
    g_autoptr(GPtrArray) compiles = wrappers_compiles(wrappers, NULL);
    for (guint i = 0; compiles && i < compiles->len; i++) {
        const CompileRecord *record = compiles->pdata[i];
        if (!g_strv_contains((const char **)record->arguments, "-ffunction-sections"))
            return false;
    }
    return true;
}

static bool prepare(Target *target, bool split, GError **error)
{
    progress_show("relinking %s of %s", target->name, target->workspace->name);
    link_free(target->link);
    target->link = find_link(target->workspace, target->name, split);
    if (!target->link)
        return fail(error, "the link of `%s` was not seen", target->name);
    return link_prepare(target->link, target->reference, error);
}

/* Against the file as built, or if that is stripped, against a repeat of its link. */
static bool matches_as_built(const Target *target, GError **error)
{
    g_autofree char *path = g_build_filename(target->workspace->tree, target->name, NULL);
    g_autoptr(Binary) binary = binary_open(path, error);
    Movement movement;
    if (!binary || binary_has_symbols(binary))
        return binary && compare_code(path, target->reference, &movement, error);
    g_autoptr(Link) link = find_link(target->workspace, target->name, false);
    g_autofree char *repeat = g_strconcat(target->reference, ".as-built", NULL);
    return link && link_repeat(link, NULL, repeat, error) &&
           compare_code(repeat, target->reference, &movement, error);
}

static bool prepare_finest(Target *target, GPtrArray *notes, GError **error)
{
    if (!has_function_sections(target->workspace)) {
        g_autoptr(GError) cause = NULL;
        if (workspace_build_split(target->workspace, &cause) && prepare(target, true, &cause) &&
            matches_as_built(target, &cause))
            return true;
        if (error_is_interrupt(cause)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        const char *reason = cause ? cause->message : "";
        g_ptr_array_add(notes, g_strdup_printf("In `%s` of %s, the functions of one object file "
                                               "moved together, because with "
                                               "`-ffunction-sections` %.*s.",
                                               target->name, target->workspace->name,
                                               (int)strcspn(reason, "\n"), reason));
    }
    return prepare(target, false, error) && matches_as_built(target, error);
}

static bool read_pieces(Target *target, GError **error)
{
    Linker linker = target->link->linker;
    if (linker == LINKER_MOLD)
        return true;
    g_autofree char *path = g_strconcat(target->reference, ".map", NULL), *map = NULL;
    if (!g_file_get_contents(path, &map, NULL, error))
        return false;
    target->pieces = pieces_from_map(map);
    if (linker == LINKER_LLD && g_hash_table_size(target->pieces) > MOST_PIECES_IN_LLD_SCRIPT)
        g_clear_pointer(&target->pieces, g_hash_table_unref);
    return true;
}

Target *target_open(Workspace *workspace, const char *name, GPtrArray *notes, GError **error)
{
    g_autoptr(Target) target = g_new0(Target, 1);
    target->workspace = workspace;
    target->name = g_strdup(name);
    target->reference =
        g_build_filename(workspace->entry.folder, WORK_VARIANTS, "reference", name, NULL);
    if (!prepare_finest(target, notes, error) || !read_pieces(target, error))
        return NULL;
    return g_steal_pointer(&target);
}

/* Without the mark of branch protection, it would turn that off for the whole program. */
static bool compile_helper(const Target *target, guint32 seed, const char *object, GError **error)
{
    if (g_file_test(object, G_FILE_TEST_EXISTS))
        return true;
    g_autofree char *text = arrange_source(seed, !target->pieces);
    g_autofree char *source = g_strdup(object);
    source[strlen(source) - 1] = 'c';
    char *argv[] = {target->link->compiler, "-xc",  "-c", "-O1",          "-fPIC", "-pipe",
                    BRANCH_PROTECTION,      source, "-o", (char *)object, NULL};
    return file_write(source, text, strlen(text), error) &&
           command_run(&(Launch){.argv = argv, .env = (char *[]){"CCACHE_DISABLE=1", NULL}}, error);
}

GStrv target_arrange(const Target *target, const Target *other, guint32 seed, const char *folder,
                     const char *script_stem, GError **error)
{
    g_autofree char *object = g_build_filename(folder, target->pieces ? "heap.o" : "gaps.o", NULL);
    if (!disk_make_folder(folder, error) || !compile_helper(target, seed, object, error))
        return NULL;
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    g_strv_builder_add(options, object);
    if (!target->pieces) {
        arrange_add_shuffle(options, target->link->linker, seed);
        return g_strv_builder_end(options);
    }
    g_autofree char *script =
        arrange_script(target->pieces, other ? other->pieces : NULL, target->link->linker, seed);
    g_autofree char *path = g_strconcat(script_stem, ".ld", NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_strv_builder_add_many(options, "-T", path, NULL);
    return disk_make_folder(parent, error) && file_write(path, script, strlen(script), error)
               ? g_strv_builder_end(options)
               : NULL;
}
