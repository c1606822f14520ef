/* Results on disk: one file, criterion's tree of folders, or a folder with a file for each run. */
#include "import/import.h"

#include "base/files.h"
#include "import/reader.h"
#include "import/text.h"
#include <string.h>
#include <sys/stat.h>

static bool is_fresh(const char *path, gint64 since_us)
{
    struct stat status;
    return !since_us ||
           (stat(path, &status) == 0 &&
            status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000 >= since_us);
}

static BenchmarkSet *import_file(const char *path, GError **error)
{
    g_autofree char *text = text_load(path, error);
    return text ? import_overwriting(text, path, error) : NULL;
}

static bool ends_with_parts(const char *path, const char *parts)
{
    return g_str_has_suffix(path, parts) && strlen(path) > strlen(parts) &&
           path[strlen(path) - strlen(parts) - 1] == '/';
}

/* Reads the samples kept under the name `baseline`, or all if that is NULL. False if none is. */
static bool read_criterion(Reader *reader, const GPtrArray *paths, const char *baseline)
{
    g_autofree char *tail = g_build_filename(baseline ? baseline : "", "sample.json", NULL);
    bool found = false;
    for (guint i = 0; i < paths->len; i++) {
        if (ends_with_parts(paths->pdata[i], tail)) {
            g_autofree char *folder = g_path_get_dirname(paths->pdata[i]);
            criterion_read_folder(reader, folder);
            found = true;
        }
    }
    return found;
}

/* BenchmarkDotNet writes each result as JSON and as CSV; so JSON, where there is any, is all. */
static bool read_files(Reader *reader, const GPtrArray *paths, const char *extensions)
{
    bool found = false;
    for (guint i = 0; i < paths->len && !reader->fault; i++) {
        const char *path = paths->pdata[i], *dot = strrchr(path, '.');
        if (!dot || !text_is_one_of(dot + 1, extensions))
            continue;
        g_autoptr(BenchmarkSet) more = import_file(path, &reader->fault);
        if (more)
            benchmark_set_merge(reader->set, more);
        found = true;
    }
    return found;
}

static BenchmarkSet *import_folder(const char *folder, const char *baseline, gint64 since_us,
                                   GError **error)
{
    g_autoptr(GPtrArray) names = tree_list(folder, error);
    if (!names)
        return NULL;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_strconcat(folder, "/", names->pdata[i], NULL);
        if (is_fresh(path, since_us))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    Reader reader = {benchmark_set_new(), folder};
    if (baseline && !read_criterion(&reader, paths, baseline))
        reader_fault(&reader, "there is no criterion baseline called \"%s\"", baseline);
    if (!baseline && !read_criterion(&reader, paths, "new") &&
        !read_criterion(&reader, paths, NULL) && !read_files(&reader, paths, "json|gz") &&
        !read_files(&reader, paths, "txt|csv|tsv|out|stdout"))
        reader_fault(&reader, "the folder has no %sresult files", since_us ? "new " : "");
    return reader_finish(&reader, error);
}

BenchmarkSet *import_path_since(const char *path, gint64 since_us, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return import_folder(path, NULL, since_us, error);
    const char *colon = strrchr(path, ':');
    if (colon && colon[1] && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *folder = g_strndup(path, colon - path);
        if (g_file_test(folder, G_FILE_TEST_IS_DIR))
            return import_folder(folder, colon + 1, since_us, error);
    }
    if (is_fresh(path, since_us))
        return import_file(path, error);
    (void)fail(error, "%s was not written by this run", path);
    return NULL;
}

BenchmarkSet *import_path(const char *path, GError **error)
{
    return import_path_since(path, 0, error);
}
