/* Keeps the journal of what a build has seen outside its folder. */
#include "build/shim/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <search.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *folder, *journal;
static int folder_fd;
static void *noted; /* a tree of each Sight joined to its path */

void sights_begin(const char *path)
{
    folder = path;
    folder_fd = open(path, O_PATH | O_CLOEXEC);
    journal = format("%s/" BUILD_SIGHTS, path);
}

static bool is_new(Sight sight, const char *path)
{
    char *key = format("%c%s", sight, path);
    char **found = tsearch(key, &noted, (__compar_fn_t)strcmp);
    if (!found)
        die("memory");
    if (*found == key)
        return true;
    free(key);
    return false;
}

static void record(Sight sight, const char *path)
{
    char *stamp = sight_stamp(sight, path);
    journal_append(journal, &(Words){(char *[]){(char[]){sight, 0}, (char *)path, stamp}, 3});
    free(stamp);
}

static bool is_under(const char *path, const char *top)
{
    const char *rest = after(path, top);
    return rest && (!*rest || *rest == '/');
}

/* These describe the process or the moment, and never hold still. */
static bool is_fleeting(const char *path)
{
    return is_under(path, "/proc") || is_under(path, "/sys") ||
           (is_under(path, "/dev") && !is_under(path, "/dev/shm"));
}

/* The quick answer for most calls. False also if the kernel cannot tell. */
static bool stays_inside(const char *path)
{
    const char *rest = path + strlen(folder);
    struct open_how how = {.flags = O_PATH, .resolve = RESOLVE_BENEATH};
    int fd = syscall(SYS_openat2, folder_fd, rest + strspn(rest, "/"), &how, sizeof how);
    return fd >= 0 ? close(fd) == 0 : errno == ENOENT || errno == ENOTDIR;
}

/* As realpath(), but the end of the path need not exist. */
static char *resolved(const char *path)
{
    char known[2 * PATH_MAX], real[PATH_MAX];
    snprintf(known, sizeof known, "%s", path);
    while (!realpath(*known ? known : "/", real))
        *strrchr(known, '/') = 0;
    return format("%s%s", real, path + strlen(known));
}

void sights_note(Sight sight, const char *path)
{
    bool named_inside = is_under(path, folder);
    if ((named_inside && stays_inside(path)) || is_fleeting(path) || !is_new(sight, path))
        return;
    char *real = resolved(path);
    /* Tools that search upwards list the cache itself. */
    if (sight == SIGHT_CONTENT && is_under(folder, real))
        sight = SIGHT_STATUS;
    if (!is_under(real, folder) && !is_fleeting(real)) {
        record(sight, path);
        /* The build may yet remove the way out that it took. */
        if (named_inside)
            record(sight, real);
    }
    free(real);
}

static void mark(const char *word, const char *why)
{
    if (!is_new(*word, why))
        return;
    fprintf(stderr, "whyslower: this build will not be reused, because %s\n", why);
    journal_append(journal, &(Words){(char *[]){(char *)word}, 1});
}

void watch_lose_track(const char *why)
{
    mark(SIGHTS_INCOMPLETE, why);
}

void watch_give_up(const char *why)
{
    mark(SIGHTS_GIVEN_UP, why);
    exit(1);
}
