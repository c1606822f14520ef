#include "build/sight.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The sum of their FNV-1a hashes. The folder's own time would also show files that came and went.
 */
static uint64_t hash_names(const char *folder)
{
    uint64_t sum = 0;
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        uint64_t hash = 0xcbf29ce484222325;
        for (const char *c = entry->d_name; *c; c++)
            hash = (hash ^ (unsigned char)*c) * 0x100000001b3;
        sum += hash;
    }
    closedir(listing);
    return sum;
}

static char *link_stamp(const char *path)
{
    char target[PATH_MAX];
    ssize_t size = readlink(path, target, sizeof target);
    return size >= 0 ? strndup(target, size) : strdup(errno == EINVAL ? "no link" : "missing");
}

/* The inode shows a link that was pointed elsewhere, also where all times are alike, as in Nix. */
char *sight_stamp(Sight sight, const char *path)
{
    struct stat status;
    if (sight == SIGHT_LINK)
        return link_stamp(path);
    if (stat(path, &status) != 0)
        return strdup("missing");
    char stamp[100];
    if (S_ISDIR(status.st_mode))
        snprintf(stamp, sizeof stamp, "folder %ju %jx", (uintmax_t)status.st_ino,
                 (uintmax_t)(sight == SIGHT_CONTENT ? hash_names(path) : 0));
    else if (S_ISREG(status.st_mode))
        snprintf(stamp, sizeof stamp, "%o %ju %jd %jd.%09ld", status.st_mode,
                 (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                 (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    else
        return strdup("special");
    return strdup(stamp);
}
