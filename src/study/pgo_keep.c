#include "study/pgo_keep.h"

#include "base/interrupt.h"
#include "build/disk.h"
#include <ar.h>
#include <elf.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

typedef struct {
    const char *kept, *cache;
    time_t until;
    GError *error;
} Keeper;

/* Where `kept` lies while it is incomplete. */
static char *draft_of(const char *kept)
{
    return g_strconcat(kept, "-draft", NULL);
}

static bool is_gcov(const char *path)
{
    return (g_str_has_suffix(path, ".gcda") || g_str_has_suffix(path, ".gcno")) &&
           access(path, R_OK) == 0;
}

static bool is_compiled(const char *path, const struct stat *status)
{
    if (g_str_has_suffix(path, ".a"))
        return file_starts_with(path, ARMAG);
    return (status->st_mode & S_IXUSR || g_str_has_suffix(path, ".o") || strstr(path, ".so")) &&
           file_starts_with(path, ELFMAG);
}

/* Objects call into libgcov, and libgcov names a variable even in a stripped program. */
static bool is_instrumented(const char *path)
{
    static const char *const marks[] = {"__gcov_", "GCOV_PREFIX_STRIP"};
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    for (size_t i = 0; size && i < G_N_ELEMENTS(marks); i++)
        if (memmem(g_mapped_file_get_contents(file), size, marks[i], strlen(marks[i])))
            return true;
    return false;
}

static bool is_worth_entering(const Keeper *keeper, const char *folder)
{
    return !g_str_equal(folder, keeper->cache) && !g_str_has_suffix(folder, "/.git");
}

static bool copy_bytes(int from, int to, off_t size)
{
    if (ioctl(to, FICLONE, from) == 0)
        return true;
    ssize_t count = 1;
    while (size > 0 && (count = sendfile(to, from, NULL, size)) > 0)
        size -= count;
    return count >= 0;
}

/* With its mode and time, which `make` goes by. A hard link would not do: `cp`, `ar` and GCC write
 * into the file that is there. */
static bool copy_file(const char *from, const struct stat *status, const char *to, GError **error)
{
    const struct timespec times[] = {status->st_atim, status->st_mtim};
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int copy = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool copied = copy >= 0 && copy_bytes(source, copy, status->st_size) &&
                  fchmod(copy, status->st_mode & 0777) == 0 && futimens(copy, times) == 0;
    if (copied) /* only root can keep another user's file theirs */
        (void)!fchown(copy, status->st_uid, status->st_gid);
    else
        error_set_errno(error, "cannot copy %s to %s", from, to);
    if (!copied && copy >= 0)
        unlink(to);
    close(source);
    close(copy);
    return copied;
}

static bool keep_file(const char *path, G_GNUC_UNUSED const char *relative,
                      const struct stat *status, void *data)
{
    Keeper *keeper = data;
    if (keeper->error || !interrupt_check(&keeper->error))
        return false;
    if (!S_ISREG(status->st_mode) || !(is_gcov(path) || is_compiled(path, status)))
        return is_worth_entering(keeper, path);
    g_autofree char *copy = g_build_filename(keeper->kept, path, NULL);
    g_autofree char *parent = g_path_get_dirname(copy);
    if (access(copy, F_OK) != 0 && disk_make_folder(parent, &keeper->error))
        copy_file(path, status, copy, &keeper->error);
    return false;
}

bool pgo_keep(const char *kept, const char *const *folders, const char *cache, GError **error)
{
    g_autofree char *draft = draft_of(kept);
    Keeper keeper = {draft, cache};
    for (disk_make_folder(draft, &keeper.error); *folders; folders++) {
        g_autofree char *root = realpath(*folders, NULL);
        if (root)
            disk_walk(root, keep_file, &keeper);
    }
    if (!keeper.error && disk_rename(draft, kept, &keeper.error))
        return true;
    tree_remove(draft);
    g_propagate_prefixed_error(error, keeper.error,
                               "nothing was built, since your programs and "
                               "profiles could not be backed up: ");
    return false;
}

/* Our builds leave no counts, so notes with counts beside them came from elsewhere. */
static bool is_lone_note(const char *path)
{
    if (!g_str_has_suffix(path, ".gcno"))
        return false;
    g_autofree char *counts = g_strdup_printf("%.*sda", (int)strlen(path) - 2, path);
    return access(path, R_OK) == 0 && access(counts, F_OK) != 0;
}

static bool remove_if_new(const char *path, G_GNUC_UNUSED const char *relative,
                          const struct stat *status, void *data)
{
    Keeper *keeper = data;
    if (S_ISREG(status->st_mode) && status->st_ctime <= keeper->until &&
        !disk_has(keeper->kept, path) &&
        (is_lone_note(path) || (is_compiled(path, status) && is_instrumented(path))))
        unlink(path);
    return is_worth_entering(keeper, path);
}

/* A linker that was killed leaves no ELF header. A sound program without counters is not ours. */
static bool was_lost(const char *path, const struct stat *before, time_t until)
{
    struct stat now;
    if (lstat(path, &now) != 0)
        return true;
    g_autofree char *old_stamp = file_stamp(before), *new_stamp = file_stamp(&now);
    return S_ISREG(now.st_mode) && !g_str_equal(old_stamp, new_stamp) && now.st_ctime <= until &&
           (!is_compiled(path, &now) || is_instrumented(path));
}

static bool put_back_file(const char *copy, const char *relative, const struct stat *status,
                          void *data)
{
    Keeper *keeper = data;
    g_autofree char *path = g_strconcat("/", relative, NULL), *parent = g_path_get_dirname(path);
    if (!S_ISREG(status->st_mode) || !was_lost(path, status, keeper->until))
        return true;
    g_mkdir_with_parents(parent, 0777);
    unlink(path);
    if (link(copy, path) != 0)
        copy_file(copy, status, path, keeper->error ? NULL : &keeper->error);
    return true;
}

bool pgo_put_back(const char *kept, const char *cache, time_t until, GError **error)
{
    Keeper keeper = {kept, cache, until};
    g_autofree char *here = realpath(".", NULL), *draft = draft_of(kept);
    tree_remove(draft);
    if (access(kept, F_OK) != 0)
        return true;
    if (here)
        disk_walk(here, remove_if_new, &keeper);
    disk_walk(kept, put_back_file, &keeper);
    if (!keeper.error && disk_rename(kept, draft, &keeper.error)) {
        tree_remove(draft);
        return true;
    }
    g_propagate_prefixed_error(error, keeper.error,
                               "your earlier programs and profiles are in %s, and the next run "
                               "here puts them back: ",
                               kept);
    return false;
}
