#include "study/pgo_site.h"

#include "build/cache.h"
#include "build/disk.h"
#include "build/wrappers.h"
#include "study/pgo_keep.h"
#include "study/pgo_objects.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HEARTBEAT_S = 1 };

bool pgo_site_restore(const PgoSite *site, GError **error)
{
    g_autoptr(GPtrArray) records =
        access(site->kept, F_OK) == 0 ? wrappers_compiles(site->wrappers, NULL) : NULL;
    if (records)
        pgo_objects_remove(records);
    return pgo_put_back(site->kept, site->cache, G_MAXINT64, error);
}

/* The time of `kept` tells a later run until when the changes were ours. */
G_NORETURN static void guard(const PgoSite *site, int watched_fd)
{
    setsid();
    close(site->leash_fd);
    int nowhere = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(nowhere, fd);
    while (poll(&(struct pollfd){.fd = watched_fd}, 1, HEARTBEAT_S * 1000) <= 0)
        utimensat(AT_FDCWD, site->kept, NULL, 0);
    _exit(!pgo_site_restore(site, NULL));
}

static bool start_guard(PgoSite *site, GError **error)
{
    site->leash = g_build_filename(site->scratch, "leash", NULL);
    int watched_fd =
        mkfifo(site->leash, 0600) == 0 ? open(site->leash, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (watched_fd < 0)
        return fail_errno(error, "cannot make %s", site->leash);
    site->leash_fd = open(site->leash, O_WRONLY | O_CLOEXEC);
    if (site->leash_fd >= 0 && (site->guard = fork()) == 0)
        guard(site, watched_fd);
    bool started = site->guard > 0 || fail_errno(error, "cannot start a process");
    close(watched_fd);
    return started;
}

static bool lock_site(PgoSite *site, GError **error)
{
    g_autofree char *folder = cache_folder("pgo", error);
    if (!folder)
        return false;
    g_autofree char *here = realpath(".", NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, here ? here : "", -1);
    site->cache = g_path_get_dirname(folder);
    site->wrappers = g_build_filename(folder, key, NULL);
    site->log = g_strconcat(site->wrappers, ".log", NULL);
    site->kept = g_strconcat(site->wrappers, ".kept", NULL);
    int fd = site->log_fd = open(site->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, "another whyslower is building in this folder");
    return (fd >= 0 && ftruncate(fd, 0) == 0) || fail_errno(error, "cannot write %s", site->log);
}

static bool recover_from_crash(const PgoSite *site, GError **error)
{
    struct stat status = {0};
    stat(site->kept, &status);
    return pgo_put_back(site->kept, site->cache, status.st_mtime + 2 * HEARTBEAT_S, error);
}

PgoSite *pgo_site_open(const char *profile, GError **error)
{
    const char *const folders[] = {".", profile, NULL};
    g_autoptr(PgoSite) site = g_new(PgoSite, 1);
    *site = (PgoSite){.log_fd = -1, .leash_fd = -1};
    if (!lock_site(site, error) || !recover_from_crash(site, error))
        return NULL;
    tree_remove(site->wrappers);
    site->scratch = temp_dir_new(error);
    bool ready = site->scratch && start_guard(site, error) &&
                 pgo_keep(site->kept, folders, site->cache, error);
    return ready ? g_steal_pointer(&site) : NULL;
}

void pgo_site_free(PgoSite *site)
{
    if (!site)
        return;
    if (site->guard > 0) {
        kill(site->guard, SIGKILL);
        waitpid(site->guard, NULL, 0);
    }
    close(site->leash_fd);
    close(site->log_fd);
    temp_dir_free(site->scratch);
    g_free(site->cache);
    g_free(site->kept);
    g_free(site->log);
    g_free(site->wrappers);
    g_free(site->leash);
    g_free(site);
}
