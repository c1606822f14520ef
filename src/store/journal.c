#include "store/journal.h"

#include "base/files.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file's name carries the version of the format: one JSON value on each line. */
#define SUFFIX ".v1.jsonl"
enum { MAX_BYTES = 256 << 20, ABANDONED_S = 30 * 24 * 3600 };

struct Journal {
    char *path;
    int fd;
    json_object *records;
};

static void remove_abandoned(const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat info;
        if (g_str_has_suffix(name, SUFFIX) && lstat(path, &info) == 0 &&
            time(NULL) - info.st_mtime > ABANDONED_S)
            unlink(path);
    }
}

static bool cut_to(Journal *journal, size_t size, GError **error)
{
    return ftruncate(journal->fd, size) == 0 || fail_errno(error, "cannot write %s", journal->path);
}

/* Stops at the first damaged line: what follows a torn write cannot be trusted. */
static bool read_records(Journal *journal, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(journal->path, MAX_BYTES, error);
    if (!bytes)
        return false;
    size_t size;
    const char *text = g_bytes_get_data(bytes, &size);
    for (size_t offset = 0; offset < size;) {
        const char *line = text + offset, *end = memchr(line, '\n', size - offset);
        json_object *record = end ? json_parse(line, end - line, journal->path, NULL) : NULL;
        if (!record)
            return cut_to(journal, offset, error);
        json_object_array_add(journal->records, record);
        offset = end + 1 - text;
    }
    return true;
}

static int open_locked(const char *path, GError **error)
{
    int fd = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (fd < 0) {
        error_set_errno(error, "cannot open %s", path);
    } else if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno == EWOULDBLOCK)
            g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "the same search is already running");
        else
            error_set_errno(error, "cannot lock %s", path);
        close(fd);
        return -1;
    }
    return fd;
}

Journal *journal_open(const char *folder, const char *key, GError **error)
{
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        error_set_errno(error, "cannot make %s", folder);
        return NULL;
    }
    remove_abandoned(folder);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_autofree char *path = g_strdup_printf("%s/%.32s" SUFFIX, folder, digest);
    int fd = open_locked(path, error);
    if (fd < 0)
        return NULL;
    g_autoptr(Journal) journal = g_new(Journal, 1);
    *journal = (Journal){g_steal_pointer(&path), fd, json_object_new_array()};
    return read_records(journal, error) ? g_steal_pointer(&journal) : NULL;
}

void journal_close(Journal *journal)
{
    if (lseek(journal->fd, 0, SEEK_END) == 0)
        unlink(journal->path);
    close(journal->fd);
    json_object_put(journal->records);
    g_free(journal->path);
    g_free(journal);
}

json_object *journal_records(const Journal *journal)
{
    return journal->records;
}

bool journal_append(Journal *journal, json_object *record, GError **error)
{
    g_autofree char *line =
        g_strconcat(json_object_to_json_string_ext(record, JSON_C_TO_STRING_PLAIN), "\n", NULL);
    size_t size = strlen(line);
    errno = ENOSPC; /* a short write sets none */
    return write(journal->fd, line, size) == (ssize_t)size ||
           fail_errno(error, "cannot write %s", journal->path);
}

bool journal_clear(Journal *journal, GError **error)
{
    json_object_put(journal->records);
    journal->records = json_object_new_array();
    return cut_to(journal, 0, error);
}
