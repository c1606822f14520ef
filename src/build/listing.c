#include "build/listing.h"

#include "build/disk.h"
#include "build/git.h"
#include <unistd.h>

enum { MAX_FILES = 2000000 };

static bool list_into(GPtrArray *files, const char *folder, const char *prefix, GError **error);

bool is_build_folder(const char *path)
{
    return disk_has(path, "CACHEDIR.TAG") || disk_has(path, "meson-private") ||
           (disk_has(path, "CMakeCache.txt") && !disk_has(path, "CMakeLists.txt")) ||
           (disk_has(path, "config.status") && !disk_has(path, "configure"));
}

/* Files that a build among the sources leaves, and that name the folder it ran in. */
static bool is_build_state(const char *parent, const char *name)
{
    static const char *const always[] = {"CMakeCache.txt", "CMakeFiles", "cmake_install.cmake",
                                         "config.status",  ".deps",      ".ninja_deps",
                                         ".ninja_log",     ".git",       NULL};
    if (g_strv_contains(always, name))
        return true;
    if (g_str_equal(name, "Makefile") || g_str_equal(name, "build.ninja"))
        return disk_has(parent, "cmake_install.cmake") || disk_has(parent, "Makefile.in");
    return false;
}

/* `known` remembers the answer for each folder. */
static bool comes_from_a_build(const char *root, const char *relative, GHashTable *known)
{
    gpointer answer;
    if (g_str_equal(relative, "."))
        return false;
    if (g_hash_table_lookup_extended(known, relative, NULL, &answer))
        return answer;
    g_autofree char *above = g_path_get_dirname(relative), *name = g_path_get_basename(relative);
    g_autofree char *parent = g_build_filename(root, above, NULL);
    g_autofree char *path = g_build_filename(root, relative, NULL);
    bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    bool is_state = comes_from_a_build(root, above, known) || is_build_state(parent, name) ||
                    (is_folder && is_build_folder(path));
    if (is_folder)
        g_hash_table_insert(known, g_strdup(relative), GINT_TO_POINTER(is_state));
    return is_state;
}

static GPtrArray *git_files(const char *folder, const char *const *words, GError **error)
{
    g_autoptr(GString) output = git_run(folder, git_local_variables(), words, error);
    return output ? split_at_nuls(output->str, output->len) : NULL;
}

/* A folder that git does not know still has its .gitignore files read, by an empty repository. */
static GPtrArray *files_outside_git(const char *folder, GError **error)
{
    g_autoptr(TempDir) empty = temp_dir_new(error);
    g_autoptr(GPtrArray) made =
        empty
            ? git_files(empty, (const char *[]){"init", "-q", "--bare", "--template=", NULL}, error)
            : NULL;
    if (!made)
        return NULL;
    return git_files(folder,
                     (const char *[]){"--git-dir", empty, "--work-tree", folder, "ls-files", "-z",
                                      "--others", "--exclude-standard", NULL},
                     error);
}

/* `tracked` is NULL outside a repository. A folder that is ignored as a whole was still asked for.
 */
static GPtrArray *untracked_files(const char *folder, const GPtrArray *tracked, GError **error)
{
    if (!tracked)
        return files_outside_git(folder, error);
    g_autoptr(GPtrArray) others =
        git_files(folder, (const char *[]){"ls-files", "-zo", "--exclude-standard", NULL}, error);
    return others && tracked->len + others->len == 0 ? files_outside_git(folder, error)
                                                     : g_steal_pointer(&others);
}

/* With `whyslower ... . >log`, the log is no source. */
static bool is_our_output(const struct stat *file)
{
    struct stat stream;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &stream) == 0 && stream.st_ino == file->st_ino &&
            stream.st_dev == file->st_dev)
            return true;
    return false;
}

static bool add_entry(GPtrArray *files, const char *folder, const char *prefix, const char *entry,
                      GError **error)
{
    g_autofree char *path = g_build_filename(folder, entry, NULL);
    g_autofree char *relative = g_build_filename(prefix, entry, NULL);
    struct stat status;
    if (lstat(path, &status) != 0)
        return true; /* deleted, and not yet committed */
    if (S_ISDIR(status.st_mode))
        return !disk_has(path, ".git") || list_into(files, path, relative, error);
    if ((S_ISREG(status.st_mode) && !is_our_output(&status)) || S_ISLNK(status.st_mode))
        g_ptr_array_add(files, g_steal_pointer(&relative));
    return files->len <= MAX_FILES ||
           fail(error, "%s holds more than the limit of %d files", folder, MAX_FILES);
}

static bool list_into(GPtrArray *files, const char *folder, const char *prefix, GError **error)
{
    g_autoptr(GPtrArray) tracked =
        git_files(folder, (const char *[]){"ls-files", "-z", NULL}, NULL);
    g_autoptr(GPtrArray) others = untracked_files(folder, tracked, error);
    if (!others)
        return false;
    for (guint i = 0; tracked && i < tracked->len; i++) {
        bool repeated = i > 0 && g_str_equal(tracked->pdata[i], tracked->pdata[i - 1]);
        if (!repeated && !add_entry(files, folder, prefix, tracked->pdata[i], error))
            return false;
    }
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < others->len; i++)
        if (!comes_from_a_build(folder, others->pdata[i], known) &&
            !add_entry(files, folder, prefix, others->pdata[i], error))
            return false;
    return true;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *listing_of(const char *root, GError **error)
{
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    if (!list_into(files, root, "", error))
        return NULL;
    g_ptr_array_sort(files, by_text);
    return g_steal_pointer(&files);
}
