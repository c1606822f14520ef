#include "build/opened.h"

#include "build/disk.h"
#include <sys/inotify.h>
#include <unistd.h>

struct OpenWatch {
    int fd;
    GPtrArray *paths;
    GArray *descriptors; /* for each path; hard links share one */
};

static bool find_code(const char *path, const char *relative, const struct stat *status, void *data)
{
    OpenWatch *watch = data;
    bool may_run = (status->st_mode & S_IXUSR) || strstr(relative, ".so");
    if (!S_ISREG(status->st_mode) || !may_run || !file_starts_with(path, "\177ELF"))
        return true;
    g_ptr_array_add(watch->paths, g_strdup(path));
    return true;
}

OpenWatch *open_watch_new(const char *tree)
{
    OpenWatch *watch = g_new(OpenWatch, 1);
    *watch =
        (OpenWatch){inotify_init1(IN_NONBLOCK | IN_CLOEXEC), g_ptr_array_new_with_free_func(g_free),
                    g_array_new(false, false, sizeof(int))};
    disk_walk(tree, find_code, watch);
    for (guint i = 0; i < watch->paths->len; i++) {
        int descriptor = inotify_add_watch(watch->fd, watch->paths->pdata[i], IN_OPEN | IN_ONESHOT);
        g_array_append_val(watch->descriptors, descriptor);
    }
    return watch;
}

void open_watch_free(OpenWatch *watch)
{
    if (watch->fd >= 0)
        close(watch->fd);
    g_ptr_array_unref(watch->paths);
    g_array_unref(watch->descriptors);
    g_free(watch);
}

static bool is_among(const char *path, char *const *known)
{
    struct stat file, other;
    for (; known && *known; known++)
        if (stat(path, &file) == 0 && stat(*known, &other) == 0 && file.st_ino == other.st_ino &&
            file.st_dev == other.st_dev)
            return true;
    return false;
}

GStrv open_watch_files(OpenWatch *watch, char *const *known)
{
    g_autoptr(GStrvBuilder) files = g_strv_builder_new();
    if (known)
        g_strv_builder_addv(files, (const char **)known);
    /* Events on a file itself carry no name, so all have this size. */
    for (struct inotify_event event; read(watch->fd, &event, sizeof event) == sizeof event;) {
        for (guint i = 0; (event.mask & IN_OPEN) && i < watch->paths->len; i++)
            if (g_array_index(watch->descriptors, int, i) == event.wd &&
                !is_among(watch->paths->pdata[i], known))
                g_strv_builder_add(files, watch->paths->pdata[i]);
    }
    return g_strv_builder_end(files);
}
