/* Reading, writing and temporary folders. */
#pragma once

#include "base/error.h"

/* The whole of a file or pipe, with a NUL after it. Refuses more than `limit` bytes. */
GBytes *file_read(const char *path, size_t limit, GError **error);

/* Writes a file in a folder of ours, atomically. */
bool file_write(const char *path, const void *data, size_t size, GError **error);

/* Writes to a path that the user named. A regular file is replaced atomically, following a link to
 * it, and a kill leaves nothing beside it. Devices and pipes are written to. */
bool file_export(const char *path, const void *data, size_t size, GError **error);

/* Whether file_export() can be expected to work. Changes nothing. */
bool file_check_writable(const char *path, GError **error);

/* The regular files under `folder`, as sorted relative paths. Links are not followed. */
GPtrArray *tree_list(const char *folder, GError **error);

/* Removes a file or a whole folder, read-only parts included. Links are not followed. */
void tree_remove(const char *path);

/* The path of a new private folder, which goes with its contents when freed or when we are
 * killed. Only temp_dir_free() can free it. */
typedef char TempDir;
TempDir *temp_dir_new(GError **error);
/* The same as PATH.partial-XXXXXX, to be filled and then renamed to `path`. */
TempDir *temp_dir_new_beside(const char *path, GError **error);
void temp_dir_free(TempDir *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TempDir, temp_dir_free)
