#include "study/far_side.h"

#include "build/disk.h"
#include "build/workspace.h"
#include "study/parcel.h"

typedef struct {
    const FarPlace *place;
    Parcel parcel;
    const char *directory; /* where the side runs here */
    bool in_place;
    GPtrArray *moved; /* absolute paths, as typed, that have another place there */
} Mover;

/* Whatever in `text` could be a path: its shell words, and their parts as in `--data=a.txt`. */
static GPtrArray *possible_paths(const char *text)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) words = NULL;
    g_ptr_array_add(paths, g_strdup(text));
    if (!g_shell_parse_argv(text, NULL, &words, NULL))
        words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        g_ptr_array_add(paths, g_strdup(*word));
        g_autofree char **parts = g_strsplit_set(*word, " <>;|&()`=,:@", -1);
        for (char **part = parts; *part; part++)
            g_ptr_array_add(paths, *part);
    }
    return paths;
}

static bool is_sent_folder(const Mover *mover, const char *path)
{
    for (char *const *extra = mover->place->extras; *extra; extra++) {
        g_autofree char *whole = g_canonicalize_filename(*extra, mover->place->here);
        if (path_within(path, whole))
            return true;
    }
    return false;
}

/* Folders go only by --send: a stray `.` must not copy a whole home. */
static bool move_path(Mover *mover, const char *typed, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(typed, mover->directory);
    bool absolute = typed[0] == '/', by_request = absolute && is_sent_folder(mover, path);
    if (!by_request) {
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || (absolute && is_system_path(path)))
            return true;
        FarFile there =
            absolute || mover->in_place ? courier_compare(mover->place->courier, path) : FAR_ABSENT;
        if (there == FAR_SAME || (there == FAR_ABSENT && !absolute && mover->in_place))
            return true;
        if (!absolute && mover->in_place)
            return fail(error, "the far end has another version of %s; pass --send %s", path,
                        typed);
    }
    if (absolute && !g_ptr_array_find_with_equal_func(mover->moved, typed, g_str_equal, NULL))
        g_ptr_array_add(mover->moved, g_strdup(typed));
    return by_request || parcel_add(&mover->parcel, path, error);
}

static void relocate(char **text, const char *path, const char *root)
{
    g_autofree char *escaped = g_regex_escape_string(path, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![\\w./~}-])(?=%s(?![\\w./-]))", escaped);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    char *replaced = regex ? g_regex_replace_literal(regex, *text, -1, 0, root, 0, NULL) : NULL;
    if (replaced) {
        g_free(*text);
        *text = replaced;
    }
}

/* Sends the files that `text` names, and makes it name their new places. */
static bool move_text(Mover *mover, char **text, GError **error)
{
    if (!*text)
        return true;
    g_autoptr(GPtrArray) paths = possible_paths(*text);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < paths->len; i++)
        if (g_hash_table_add(seen, paths->pdata[i]) && !move_path(mover, paths->pdata[i], error))
            return false;
    for (guint i = 0; i < mover->moved->len; i++)
        relocate(text, mover->moved->pdata[i], courier_root(mover->place->courier));
    return true;
}

static bool move_texts(Mover *mover, GStrv texts, GError **error)
{
    for (; texts && *texts; texts++)
        if (!move_text(mover, texts, error))
            return false;
    return true;
}

/* The launcher opens --input before it enters the side's folder, so the path is made absolute. */
static bool move_input(Mover *mover, Recipe *recipe, GError **error)
{
    if (!recipe->input)
        return true;
    char *whole = g_canonicalize_filename(recipe->input, mover->place->here);
    g_free(recipe->input);
    recipe->input = whole;
    return move_text(mover, &recipe->input, error);
}

/* The same holds for an --output file, which is written at the far end. */
static void move_output(const Mover *mover, Recipe *recipe)
{
    static const char *const modes[] = {"null", "pipe", "inherit", NULL};
    if (!recipe->output || g_strv_contains(modes, recipe->output) || recipe->output[0] == '/')
        return;
    const FarPlace *place = mover->place;
    char *far = g_build_filename(place->in_place ? "/" : courier_root(place->courier), place->here,
                                 recipe->output, NULL);
    g_free(recipe->output);
    recipe->output = far;
}

static void add_library_folders(const Parcel *parcel, Recipe *recipe)
{
    if (!parcel->library_folders->len)
        return;
    g_autoptr(GString) folders = g_string_new(g_environ_getenv(recipe->env, "LD_LIBRARY_PATH"));
    for (guint i = 0; i < parcel->library_folders->len; i++)
        g_string_append_printf(folders, "%s%s", folders->len ? ":" : "",
                               (char *)parcel->library_folders->pdata[i]);
    recipe->env = g_environ_setenv(recipe->env, "LD_LIBRARY_PATH", folders->str, true);
}

static bool send_folders(Mover *mover, const Workspace *workspace, GError **error)
{
    const FarPlace *place = mover->place;
    courier_make_folder(place->courier, place->here);
    courier_make_folder(place->courier, mover->directory);
    for (char *const *extra = place->extras; *extra; extra++) {
        g_autofree char *path = g_canonicalize_filename(*extra, place->here);
        if (!parcel_add(&mover->parcel, path, error))
            return false;
    }
    return !workspace || parcel_add(&mover->parcel, workspace->tree, error);
}

static bool move_commands(Mover *mover, Subject *far, GError **error)
{
    Recipe *recipe = far->recipe;
    move_output(mover, recipe);
    return move_texts(mover, far->argv, error) && move_texts(mover, recipe->env, error) &&
           move_text(mover, &recipe->setup, error) && move_text(mover, &recipe->prepare, error) &&
           move_text(mover, &recipe->conclude, error) &&
           move_text(mover, &recipe->cleanup, error) && move_input(mover, recipe, error);
}

Subject *far_side_new(const FarPlace *place, const Subject *subject, GError **error)
{
    const Workspace *workspace = subject->recipe->build ? workspace_of(subject) : NULL;
    g_autofree char *directory =
        g_canonicalize_filename(subject->directory ? subject->directory : ".", place->here);
    g_autoptr(GPtrArray) moved = g_ptr_array_new_with_free_func(g_free);
    Mover mover = {place, parcel_new(place->courier), directory, place->in_place && !workspace,
                   moved};
    g_autoptr(Subject) far = subject_copy(subject);
    g_free(far->directory);
    far->directory =
        g_strconcat(mover.in_place ? "" : courier_root(place->courier), directory, NULL);
    bool sent = send_folders(&mover, workspace, error) && move_commands(&mover, far, error) &&
                courier_flush(place->courier, error);
    add_library_folders(&mover.parcel, far->recipe);
    parcel_clear(&mover.parcel);
    return sent ? g_steal_pointer(&far) : NULL;
}
