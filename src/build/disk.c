#include "build/disk.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <unistd.h>

void disk_walk(const char *root, EntryVisitor *visit, void *data)
{
    char *roots[] = {(char *)root, NULL};
    FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return;
    for (FTSENT *entry; (entry = fts_read(tree));) {
        bool known = entry->fts_info != FTS_NS && entry->fts_info != FTS_ERR;
        if (entry->fts_level == 0 || entry->fts_info == FTS_DP || !known)
            continue;
        if (!visit(entry->fts_path, entry->fts_path + strlen(root) + 1, entry->fts_statp, data))
            fts_set(tree, entry, FTS_SKIP);
    }
    fts_close(tree);
}

static bool add_usage(const char *path G_GNUC_UNUSED, const char *relative G_GNUC_UNUSED,
                      const struct stat *status, void *data)
{
    guint64 sharers = S_ISDIR(status->st_mode) ? 1 : MAX(status->st_nlink, 1);
    *(guint64 *)data += (guint64)status->st_blocks * 512 / sharers;
    return true;
}

guint64 disk_usage(const char *root)
{
    guint64 bytes = 0;
    disk_walk(root, add_usage, &bytes);
    return bytes;
}

bool disk_make_folder(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0700) == 0 || fail_errno(error, "cannot make %s", path);
}

bool disk_rename(const char *from, const char *to, GError **error)
{
    return rename(from, to) == 0 || fail_errno(error, "cannot move %s to %s", from, to);
}

bool disk_link(const char *from, const char *to, GError **error)
{
    unlink(to);
    return link(from, to) == 0 || fail_errno(error, "cannot make %s", to);
}

bool file_starts_with(const char *path, const char *magic)
{
    char start[16];
    size_t size = MIN(strlen(magic), sizeof start);
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool complete = read(fd, start, size) == (ssize_t)size;
    close(fd);
    return complete && memcmp(start, magic, size) == 0;
}

bool disk_has_room(const char *folder)
{
    static char probe[1 << 16];
    g_autofree char *path = g_build_filename(folder, ".room", NULL);
    bool written =
        g_file_set_contents_full(path, probe, sizeof probe, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    unlink(path);
    return written;
}

bool disk_has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    return lstat(path, &status) == 0;
}

void disk_remove(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    tree_remove(path);
}

const char *path_within(const char *path, const char *folder)
{
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
    if (strncmp(path, folder, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

char *file_stamp(const struct stat *status)
{
    return g_strdup_printf("%lld %lld.%09ld", (long long)status->st_size,
                           (long long)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

GPtrArray *split_at_nuls(const char *text, size_t size)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (const char *end; size > 0 && (end = memchr(text, 0, size)); text = end + 1) {
        g_ptr_array_add(words, g_strdup(text));
        size -= end + 1 - text;
    }
    return words;
}

GPtrArray *journal_read(const char *folder, const char *name)
{
    GPtrArray *lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    gsize size;
    if (!g_file_get_contents(path, &text, &size, NULL))
        return lists;
    g_autoptr(GPtrArray) words = split_at_nuls(text, size);
    guint64 count;
    for (guint at = 0; at < words->len; at += count + 1) {
        if (!g_ascii_string_to_unsigned(words->pdata[at], 10, 0, words->len - at - 1, &count, NULL))
            break;
        GStrv list = g_new0(char *, count + 1);
        for (guint i = 0; i < count; i++)
            list[i] = g_steal_pointer(&words->pdata[at + 1 + i]);
        g_ptr_array_add(lists, list);
    }
    return lists;
}
