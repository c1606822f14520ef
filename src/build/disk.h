/* File operations that the cache and the copies share. */
#pragma once

#include "base/files.h"
#include <sys/stat.h>

/* Sees each entry below the root, parents first. Returning false passes over a folder's contents.
 */
typedef bool EntryVisitor(const char *path, const char *relative, const struct stat *status,
                          void *data);

/* Links are not followed. */
void disk_walk(const char *root, EntryVisitor *visit, void *data);

/* Bytes in use under `root`, counting hard links once. */
guint64 disk_usage(const char *root);

/* With its parents, for the user alone. */
bool disk_make_folder(const char *path, GError **error);
bool disk_rename(const char *from, const char *to, GError **error);
/* Puts a hard link to `from` at `to`, whatever was there. */
bool disk_link(const char *from, const char *to, GError **error);

/* `magic` has at most 16 bytes. */
bool file_starts_with(const char *path, const char *magic);

/* Tries, since that is the only test that also holds for quotas. */
bool disk_has_room(const char *folder);

bool disk_has(const char *folder, const char *name);
void disk_remove(const char *folder, const char *name);

/* What follows `folder/` in `path`; "" for the folder itself; NULL for a path outside it. */
const char *path_within(const char *path, const char *folder);

/* "SIZE TIME", which changes whenever the file does. */
char *file_stamp(const struct stat *status);

/* The words of a list whose words each end with a NUL. */
GPtrArray *split_at_nuls(const char *text, size_t size);

/* The lists of a journal (see protocol.h), each a GStrv. A missing file has none. */
GPtrArray *journal_read(const char *folder, const char *name);
