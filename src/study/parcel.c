#include "study/parcel.h"

#include "binary/needed.h"
#include "build/disk.h"

Parcel parcel_new(Courier *courier)
{
    return (Parcel){.courier = courier,
                    .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                    .library_folders = g_ptr_array_new_with_free_func(g_free)};
}

void parcel_clear(Parcel *parcel)
{
    g_hash_table_unref(parcel->seen);
    g_ptr_array_unref(parcel->library_folders);
}

bool is_system_path(const char *path)
{
    static const char *const folders[] = {"/bin",  "/dev", "/etc",  "/lib", "/lib64",
                                          "/nix",  "/opt", "/proc", "/run", "/sbin",
                                          "/snap", "/sys", "/usr"};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
        if (path_within(path, folders[i]))
            return !path_within(path, "/dev/shm") && !path_within(path, "/usr/src");
    return false;
}

static bool add_file(Parcel *parcel, const char *path, GError **error);

static bool add_library(Parcel *parcel, const OwnLibrary *library, GError **error)
{
    if (is_system_path(library->path))
        return true;
    g_autofree char *folder = g_path_get_dirname(library->path);
    g_autofree char *far = g_strconcat(courier_root(parcel->courier), folder, NULL);
    if (!library->by_origin &&
        !g_ptr_array_find_with_equal_func(parcel->library_folders, far, g_str_equal, NULL))
        g_ptr_array_add(parcel->library_folders, g_steal_pointer(&far));
    return add_file(parcel, library->path, error);
}

static bool add_file(Parcel *parcel, const char *path, GError **error)
{
    if (!g_hash_table_add(parcel->seen, g_strdup(path)))
        return true;
    if (!courier_send_file(parcel->courier, path, error))
        return false;
    g_autoptr(GArray) libraries = own_libraries(path);
    for (guint i = 0; i < libraries->len; i++)
        if (!add_library(parcel, &g_array_index(libraries, OwnLibrary, i), error))
            return false;
    return true;
}

typedef struct {
    Parcel *parcel;
    const char *root;
    GError *error;
} Walk;

static void add_link(const Walk *walk, const char *path)
{
    g_autofree char *target = g_file_read_link(path, NULL);
    if (!target)
        return;
    Courier *courier = walk->parcel->courier;
    g_autofree char *far =
        g_strconcat(path_within(target, walk->root) ? courier_root(courier) : "", target, NULL);
    courier_make_link(courier, path, far);
}

static bool add_entry(const char *path, G_GNUC_UNUSED const char *relative,
                      const struct stat *status, void *data)
{
    Walk *walk = data;
    if (walk->error || g_str_has_suffix(path, "/.git"))
        return false;
    if (S_ISDIR(status->st_mode))
        courier_make_folder(walk->parcel->courier, path);
    else if (S_ISLNK(status->st_mode))
        add_link(walk, path);
    else if (S_ISREG(status->st_mode))
        add_file(walk->parcel, path, &walk->error);
    return true;
}

bool parcel_add(Parcel *parcel, const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return add_file(parcel, path, error);
    Walk walk = {.parcel = parcel, .root = path};
    courier_make_folder(parcel->courier, path);
    disk_walk(path, add_entry, &walk);
    if (walk.error)
        g_propagate_error(error, walk.error);
    return !walk.error;
}
