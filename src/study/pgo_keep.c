#include "study/pgo_keep.h"

#include "base/interrupt.h"
#include "build/disk.h"
#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct {
    const char *kept;
    GError *error;
} Keeper;

static bool is_gcov_name(const char *path)
{
    return g_str_has_suffix(path, ".gcda") || g_str_has_suffix(path, ".gcno");
}

/* With its mode and time, which `make` goes by. */
static bool copy_file(const char *from, const struct stat *status, const char *to, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(from, false, error);
    const struct timespec times[] = {status->st_atim, status->st_mtim};
    if (!file || !g_file_set_contents_full(to, g_mapped_file_get_contents(file),
                                           g_mapped_file_get_length(file), G_FILE_SET_CONTENTS_NONE,
                                           0600, error))
        return false;
    return (chmod(to, status->st_mode & 0777) == 0 && utimensat(AT_FDCWD, to, times, 0) == 0) ||
           fail_errno(error, "cannot write %s", to);
}

static bool keep_file(const char *path, const char *relative, const struct stat *status, void *data)
{
    Keeper *keeper = data;
    if (keeper->error || !interrupt_check(&keeper->error))
        return false;
    if (S_ISDIR(status->st_mode))
        return !path_within(path, keeper->kept) && !g_str_equal(relative, ".git");
    bool is_gcov = is_gcov_name(path);
    if (!S_ISREG(status->st_mode) ||
        !(is_gcov ? access(path, R_OK) == 0
                  : status->st_mode & S_IXUSR && file_starts_with(path, ELFMAG)))
        return false;
    g_autofree char *copy = g_build_filename(keeper->kept, path, NULL);
    g_autofree char *parent = g_path_get_dirname(copy);
    /* Linkers replace their output, so a link keeps it at no cost. GCC writes notes in place. */
    if (access(copy, F_OK) != 0 && disk_make_folder(parent, &keeper->error) &&
        (is_gcov || link(path, copy) != 0))
        copy_file(path, status, copy, &keeper->error);
    return false;
}

char *pgo_keep(const char *stem, const char *const *folders, GError **error)
{
    g_autofree char *kept = g_strconcat(stem, ".kept-XXXXXX", NULL);
    if (!g_mkdtemp(kept)) {
        error_set_errno(error, "cannot make %s", kept);
        return NULL;
    }
    g_autofree char *real_kept = realpath(kept, NULL);
    Keeper keeper = {real_kept ? real_kept : kept};
    for (; *folders; folders++) {
        g_autofree char *root = realpath(*folders, NULL);
        if (root)
            disk_walk(root, keep_file, &keeper);
    }
    if (!keeper.error)
        return g_steal_pointer(&kept);
    tree_remove(kept);
    g_propagate_prefixed_error(error, keeper.error,
                               "cannot set your programs and profiles aside: ");
    return NULL;
}

/* libgcov names this variable, even in a stripped program. */
static bool is_instrumented(const char *path)
{
    static const char mark[] = "GCOV_PREFIX_STRIP";
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    return file && g_mapped_file_get_length(file) &&
           memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), mark,
                  strlen(mark));
}

/* A program that was changed in another way is the user's newer work. */
static bool was_lost(const char *path, const struct stat *before)
{
    struct stat now;
    if (lstat(path, &now) != 0)
        return true;
    g_autofree char *old_stamp = file_stamp(before), *new_stamp = file_stamp(&now);
    return S_ISREG(now.st_mode) && !g_str_equal(old_stamp, new_stamp) &&
           (is_gcov_name(path) || is_instrumented(path));
}

static bool put_back_file(const char *copy, const char *relative, const struct stat *status,
                          void *data)
{
    Keeper *keeper = data;
    g_autofree char *path = g_strconcat("/", relative, NULL), *parent = g_path_get_dirname(path);
    if (!S_ISREG(status->st_mode) || !was_lost(path, status))
        return true;
    g_mkdir_with_parents(parent, 0777);
    unlink(path);
    if (link(copy, path) != 0)
        copy_file(copy, status, path, keeper->error ? NULL : &keeper->error);
    return true;
}

bool pgo_put_back(const char *kept, GError **error)
{
    Keeper keeper = {kept};
    disk_walk(kept, put_back_file, &keeper);
    if (keeper.error) {
        g_propagate_prefixed_error(error, keeper.error,
                                   "your earlier programs and profiles are in %s: ", kept);
        return false;
    }
    tree_remove(kept);
    return true;
}
