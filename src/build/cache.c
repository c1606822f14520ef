#include "build/cache.h"

#include "base/units.h"
#include "build/disk.h"
#include "build/protocol.h"
#include <fcntl.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define SIZE_FILE "size"
#define LIMIT_VARIABLE "WHYSLOWER_CACHE_GIB"
/* https://bford.info/cachedir/: keeps backups, and our own copies, out of the folder. */
#define CACHE_TAG "Signature: 8a477f597d28d172789f06886806bc55\n"

enum { DEFAULT_LIMIT_GIB = 10, MAX_ENTRIES = 1000, SLOTS = 36 };

static bool size_limit(double *bytes, GError **error)
{
    const char *text = g_getenv(LIMIT_VARIABLE);
    double gib = DEFAULT_LIMIT_GIB;
    if (text && *text && (!parse_number(text, &gib) || gib < 0))
        return fail_usage(error, LIMIT_VARIABLE " must be a number of GiB, not '%s'", text);
    *bytes = gib * (1 << 30);
    return true;
}

/* Returns its real path, if it is ours alone and programs can run from it. */
static char *make_private(const char *path)
{
    struct stat status;
    struct statvfs mount;
    if (*path != '/' || strchr(path, ':') || g_mkdir_with_parents(path, 0700) != 0 ||
        lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        chmod(path, 0700) != 0 || statvfs(path, &mount) != 0)
        return NULL;
    if (mount.f_flag & ST_NOEXEC) {
        rmdir(path);
        return NULL;
    }
    g_autofree char *tag = g_build_filename(path, "CACHEDIR.TAG", NULL);
    if (!g_file_test(tag, G_FILE_TEST_EXISTS))
        file_write(tag, CACHE_TAG, strlen(CACHE_TAG), NULL);
    return realpath(path, NULL);
}

static const char *cache_root(GError **error)
{
    static char *root;
    g_autofree char *shared_name = g_strdup_printf("whyslower-builds-%u", geteuid());
    const char *places[][2] = {{g_get_user_cache_dir(), "whyslower/builds"},
                               {g_get_tmp_dir(), shared_name},
                               {"/var/tmp", shared_name}};
    for (size_t i = 0; !root && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(places[i][0], places[i][1], NULL);
        root = make_private(path);
    }
    if (!root)
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED,
                    "found no private folder that programs can run from; set XDG_CACHE_HOME");
    return root;
}

static char *slot_folder(const char *root, const char *key, int slot)
{
    return g_strdup_printf("%s/%.*s%c", root, CACHE_KEY_LENGTH, key,
                           slot < 10 ? '0' + slot : 'a' + slot - 10);
}

static bool is_being_built(int folder_fd)
{
    int log = openat(folder_fd, BUILD_LOG, O_RDWR | O_CLOEXEC);
    if (log < 0)
        return false;
    bool locked = flock(log, LOCK_EX | LOCK_NB) != 0;
    close(log);
    return locked;
}

/* The lock is on the folder itself, so it goes with the process however that ends. */
static int lock_folder(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct stat held, named;
    if (fd < 0 || (flock(fd, LOCK_EX | LOCK_NB) == 0 && fstat(fd, &held) == 0 &&
                   stat(path, &named) == 0 && held.st_ino == named.st_ino && !is_being_built(fd)))
        return fd;
    close(fd);
    return -1;
}

bool cache_claim(const char *key, CacheEntry *entry, GError **error)
{
    double limit;
    const char *root = size_limit(&limit, error) ? cache_root(error) : NULL;
    if (!root)
        return false;
    for (int slot = 0; slot < SLOTS; slot++) {
        g_autofree char *folder = slot_folder(root, key, slot);
        if (!disk_make_folder(folder, error))
            return false;
        int lock = lock_folder(folder);
        if (lock >= 0) {
            futimens(lock, NULL);
            disk_remove(folder, SIZE_FILE); /* so that after a kill it is measured again */
            *entry = (CacheEntry){g_steal_pointer(&folder), lock};
            return true;
        }
    }
    return fail(error, "cannot lock any of %d folders for this build in %s", SLOTS, root);
}

static guint64 measure(const char *folder)
{
    guint64 bytes = disk_usage(folder);
    g_autofree char *path = g_build_filename(folder, SIZE_FILE, NULL);
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT, bytes);
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    return bytes;
}

void cache_release(CacheEntry *entry)
{
    if (!entry->folder)
        return;
    measure(entry->folder);
    close(entry->lock);
    g_clear_pointer(&entry->folder, g_free);
}

char *cache_peek(const char *key)
{
    const char *root = cache_root(NULL);
    return root ? slot_folder(root, key, 0) : NULL;
}

void cache_account(const CacheEntry *entry)
{
    measure(entry->folder);
    cache_trim();
}

typedef struct {
    char *folder;
    gint64 used_us;
    guint64 bytes;
} Tenant;

static bool add_tenant(const char *path, const char *name, const struct stat *status, void *data)
{
    if (!S_ISDIR(status->st_mode) || strlen(name) != CACHE_KEY_LENGTH + 1)
        return false;
    g_autofree char *size_path = g_build_filename(path, SIZE_FILE, NULL), *text = NULL;
    Tenant tenant = {g_strdup(path),
                     status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000};
    if (!g_file_get_contents(size_path, &text, NULL, NULL) ||
        !g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, &tenant.bytes, NULL))
        tenant.bytes = disk_usage(path);
    g_array_append_val((GArray *)data, tenant);
    return false;
}

static int newest_first(const void *a, const void *b)
{
    gint64 first = ((const Tenant *)a)->used_us, second = ((const Tenant *)b)->used_us;
    return (first < second) - (first > second);
}

/* A failed build's log or a best layout, whose path the user was just given. */
static bool is_fresh_result(const Tenant *tenant)
{
    return tenant->bytes < 1 << 20 && g_get_real_time() - tenant->used_us < G_TIME_SPAN_DAY &&
           !disk_has(tenant->folder, "tree");
}

/* Unless someone holds it, this is what a kill left. */
static bool is_unfinished(const Tenant *tenant)
{
    return !disk_has(tenant->folder, SIZE_FILE) && !disk_has(tenant->folder, CACHE_MANIFEST);
}

static void evict(const char *folder)
{
    int lock = lock_folder(folder);
    if (lock < 0)
        return;
    /* Under a name that no key has, what a kill leaves cannot be taken for a build. */
    g_autofree char *doomed = g_strdup(folder);
    doomed[strlen(doomed) - 1] = '_';
    tree_remove(doomed);
    tree_remove(disk_rename(folder, doomed, NULL) ? doomed : folder);
    close(lock);
}

void cache_trim(void)
{
    const char *root = cache_root(NULL);
    double limit;
    if (!root || !size_limit(&limit, NULL))
        return;
    g_autoptr(GArray) tenants = g_array_new(false, false, sizeof(Tenant));
    disk_walk(root, add_tenant, tenants);
    g_array_sort(tenants, newest_first);
    double total = 0;
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = &g_array_index(tenants, Tenant, i);
        total += tenant->bytes;
        if (g_str_has_suffix(tenant->folder, "_"))
            tree_remove(tenant->folder);
        else if (i >= MAX_ENTRIES || is_unfinished(tenant) ||
                 (total > limit && !is_fresh_result(tenant)))
            evict(tenant->folder);
        g_free(tenant->folder);
    }
}

char *cache_folder(const char *name, GError **error)
{
    const char *root = cache_root(error);
    g_autofree char *folder = root ? g_build_filename(root, name, NULL) : NULL;
    return folder && disk_make_folder(folder, error) ? g_steal_pointer(&folder) : NULL;
}
