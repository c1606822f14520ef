/* The user's folder while an instrumented build runs in it. However that ends, the folder gets its
 * compiled files and profiles back: from us; after a kill, from a guard process; and if the guard
 * was killed too, from the next build there. */
#pragma once

#include "base/files.h"
#include <sys/types.h>

typedef struct {
    TempDir *scratch;
    char *cache, *kept, *log;
    char *wrappers; /* they outlast us, since CMake and configure remember their paths */
    char *leash;    /* a FIFO: the guard acts once no process has it open for writing */
    int log_fd;     /* locked */
    int leash_fd;
    pid_t guard;
} PgoSite;

/* `profile` is the sender's folder, which is kept safe too, or NULL. */
PgoSite *pgo_site_open(const char *profile, GError **error);

/* Leaves the folder as it was found. The scratch folder lasts until the site is freed. */
bool pgo_site_restore(const PgoSite *site, GError **error);

void pgo_site_free(PgoSite *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PgoSite, pgo_site_free)
