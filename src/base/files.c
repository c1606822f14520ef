#include "base/files.h"

#include "base/units.h"
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PARTIAL_SUFFIX ".partial-XXXXXX"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FTS, fts_close)

static bool refuse_size(const char *path, size_t limit, GError **error)
{
    return fail(error, "%s is larger than the limit of %s", path, format_bytes(limit).text);
}

static bool read_stream(FILE *file, const char *path, size_t limit, GString *text, GError **error)
{
    char chunk[1 << 16];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        if (text->len + size > limit)
            return refuse_size(path, limit, error);
        g_string_append_len(text, chunk, size);
    }
    return !ferror(file) || fail_errno(error, "cannot read %s", path);
}

GBytes *file_read(const char *path, size_t limit, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "re");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0) {
        error_set_errno(error, "cannot read %s", path);
        return NULL;
    }
    if (S_ISREG(status.st_mode) && (size_t)status.st_size > limit) {
        refuse_size(path, limit, error);
        return NULL;
    }
    g_autoptr(GString) text = g_string_sized_new(status.st_size);
    if (!read_stream(file, path, limit, text, error))
        return NULL;
    return g_string_free_to_bytes(g_steal_pointer(&text));
}

/* Replacing /dev/stdout's file would cut it off from the descriptor that the shell opened. */
static bool is_stream(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return !S_ISREG(status.st_mode) || g_str_has_prefix(path, "/dev/std") ||
           g_str_has_prefix(path, "/dev/fd/") || g_str_has_prefix(path, "/proc/");
}

static char *follow_links(const char *path)
{
    char *target = realpath(path, NULL);
    return target ? target : g_strdup(path);
}

static bool write_stream(const char *path, const void *data, size_t size, GError **error)
{
    g_autoptr(FILE) file = fopen(path, "ae");
    if (!file || fwrite(data, 1, size, file) != size || fflush(file) != 0)
        return fail_errno(error, "cannot write %s", path);
    return true;
}

bool file_write(const char *path, const void *data, size_t size, GError **error)
{
    GFileSetContentsFlags flags =
        G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    if (g_file_set_contents_full(path, data, size, flags, 0666, error))
        return true;
    g_prefix_error(error, "cannot write %s: ", path);
    return false;
}

/* The draft lies in a folder that goes even if we are killed. */
static bool replace_file(const char *path, const void *data, size_t size, GError **error)
{
    g_autofree char *target = follow_links(path);
    g_autoptr(TempDir) scratch = temp_dir_new_beside(target, error);
    if (!scratch)
        return false;
    struct stat status;
    bool exists = stat(target, &status) == 0;
    GFileSetContentsFlags flags = exists ? G_FILE_SET_CONTENTS_DURABLE : G_FILE_SET_CONTENTS_NONE;
    int mode = exists ? (int)(status.st_mode & 0777) : 0666;
    g_autofree char *draft = g_build_filename(scratch, "draft", NULL);
    if (g_file_set_contents_full(draft, data, size, flags, mode, error))
        return rename(draft, target) == 0 || fail_errno(error, "cannot write %s", path);
    g_prefix_error(error, "cannot write %s: ", path);
    return false;
}

bool file_export(const char *path, const void *data, size_t size, GError **error)
{
    return is_stream(path) ? write_stream(path, data, size, error)
                           : replace_file(path, data, size, error);
}

/* Trying is the only test that also holds for root and for odd file systems. */
static bool can_create_beside(const char *path)
{
    g_autofree char *probe = g_strconcat(path, PARTIAL_SUFFIX, NULL);
    return g_mkdtemp(probe) && rmdir(probe) == 0;
}

/* As with `docker run -v FILE:FILE`. Nothing can be renamed onto it. */
static bool is_mount_point(const char *path)
{
    struct statx status;
    return statx(AT_FDCWD, path, 0, 0, &status) == 0 &&
           status.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

bool file_check_writable(const char *path, GError **error)
{
    if (!*path)
        return fail(error, "cannot write to an empty path");
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(error, "cannot write %s: it is a folder", path);
    if (!is_stream(path) && is_mount_point(path))
        return fail(error, "cannot replace %s: it is mounted on its own; mount its folder instead",
                    path);
    g_autofree char *target = follow_links(path);
    bool writable = access(path, W_OK) == 0 || errno == ENOENT;
    if (writable && (is_stream(path) || can_create_beside(target)))
        return true;
    return fail_errno(error, "cannot write %s", path);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static FTS *walk(const char *path, int options)
{
    char *roots[] = {(char *)path, NULL};
    return fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | options, by_name);
}

GPtrArray *tree_list(const char *folder, GError **error)
{
    g_autofree char *root = g_build_filename(folder, ".", NULL);
    g_autoptr(FTS) tree = walk(root, 0);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_F) {
            g_ptr_array_add(paths, g_strdup(entry->fts_path + strlen(root) + 1));
        } else if (entry->fts_errno) {
            errno = entry->fts_errno;
            error_set_errno(error, "cannot read %s", entry->fts_level ? entry->fts_path : folder);
            return NULL;
        }
    }
    return g_steal_pointer(&paths);
}

void tree_remove(const char *path)
{
    g_autoptr(FTS) tree = walk(path, FTS_XDEV);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D)
            chmod(entry->fts_path, S_IRWXU);
        else
            remove(entry->fts_path);
    }
}

/* For each temporary folder, a shell that removes it if we are killed first: its input then ends.
 * It waits a moment, for the launcher to end what writes there. */
static const char janitor_script[] = "read -r _; sleep 0.5; chmod -R u+rwx \"$0\"; rm -rf \"$0\"";

typedef struct {
    GPid janitor;
    int leash_fd;
    char path[];
} GuardedDir;

static void leave_session(G_GNUC_UNUSED void *data)
{
    setsid();
}

static bool start_janitor(GuardedDir *dir, GError **error)
{
    char *argv[] = {"/bin/sh", "-c", (char *)janitor_script, dir->path, NULL};
    char *env[] = {"PATH=/usr/bin:/bin", NULL};
    GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                        G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES;
    return g_spawn_async_with_pipes("/", argv, env, flags, leave_session, NULL, &dir->janitor,
                                    &dir->leash_fd, NULL, NULL, error);
}

static TempDir *guard(const char *made, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(made, NULL);
    GuardedDir *dir = g_malloc(sizeof *dir + strlen(path) + 1);
    strcpy(dir->path, path);
    if (start_janitor(dir, error))
        return dir->path;
    rmdir(path);
    g_free(dir);
    return NULL;
}

TempDir *temp_dir_new(GError **error)
{
    g_autofree char *made = g_dir_make_tmp("whyslower-XXXXXX", error);
    if (made)
        return guard(made, error);
    g_prefix_error(error, "cannot make a temporary folder (set TMPDIR): ");
    return NULL;
}

TempDir *temp_dir_new_beside(const char *path, GError **error)
{
    g_autofree char *made = g_strconcat(path, PARTIAL_SUFFIX, NULL);
    if (g_mkdtemp(made))
        return guard(made, error);
    error_set_errno(error, "cannot write %s", path);
    return NULL;
}

void temp_dir_free(TempDir *path)
{
    if (!path)
        return;
    GuardedDir *dir = (GuardedDir *)(path - offsetof(GuardedDir, path));
    tree_remove(path);
    kill(dir->janitor, SIGKILL);
    waitpid(dir->janitor, NULL, 0);
    close(dir->leash_fd);
    g_free(dir);
}
