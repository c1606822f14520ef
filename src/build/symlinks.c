#include "build/symlinks.h"

#include "build/disk.h"
#include "build/listing.h"
#include <unistd.h>

typedef struct {
    const char *root, *copy;
} Places;

/* Where a link should lead in the copy; NULL if it could only lead a build back. */
static char *target_in_copy(const Places *places, const char *relative, const char *target)
{
    g_autofree char *original = g_build_filename(places->root, relative, NULL);
    g_autofree char *parent = g_path_get_dirname(original);
    g_autofree char *named = g_canonicalize_filename(target, parent);
    if (*target != '/' && path_within(named, places->root)) {
        /* It may leave the tree and come back in by the name of the original. */
        g_autofree char *moved = g_build_filename(places->copy, relative, "..", target, NULL);
        g_autofree char *landed = g_canonicalize_filename(moved, "/");
        if (path_within(landed, places->copy))
            return g_strdup(target);
    }
    g_autofree char *real = path_within(named, places->root) ? NULL : realpath(named, NULL);
    const char *reached = real ? real : named, *inside = path_within(reached, places->root);
    if (inside)
        return g_build_filename(places->copy, inside, NULL);
    return path_within(places->root, reached) || is_build_folder(reached) ? NULL
                                                                          : g_strdup(reached);
}

static bool redirect_link(const char *path, const char *relative, const struct stat *status,
                          void *data)
{
    g_autofree char *target = S_ISLNK(status->st_mode) ? g_file_read_link(path, NULL) : NULL;
    g_autofree char *better = target ? target_in_copy(data, relative, target) : NULL;
    if (g_strcmp0(target, better) != 0 && unlink(path) == 0 && better)
        return symlink(better, path) == 0;
    return true;
}

void symlinks_redirect(const char *root, const char *copy)
{
    disk_walk(copy, redirect_link, &(Places){root, copy});
}
