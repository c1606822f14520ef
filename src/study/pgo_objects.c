#include "study/pgo_objects.h"

#include "build/disk.h"
#include "pgo/manifest.h"
#include "study/pgo_inputs.h"
#include <glib/gstdio.h>

typedef struct {
    PgoSide *side;
    char *root;          /* the current folder */
    GHashTable *numbers; /* of the manifest's files, from 1, by path */
} Collector;

/* Relative to the root where it is inside, so that two checkouts compare equal. */
static const char *inside_root(const Collector *collector, const char *path)
{
    const char *inside = path_within(path, collector->root);
    return inside ? inside : path;
}

static json_object *file_number(Collector *collector, const char *directory, const char *name)
{
    g_autofree char *given =
        g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(directory, name, NULL);
    g_autofree char *path = g_canonicalize_filename(given, NULL);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(collector->numbers, path));
    if (!number) {
        json_object *file = json_append_object(collector->side->manifest, "files");
        g_autofree char *hash = manifest_hash(given);
        json_set_text(file, "path", inside_root(collector, path));
        json_set_text(file, "sha256", hash);
        number = g_hash_table_size(collector->numbers) + 1;
        g_hash_table_insert(collector->numbers, g_steal_pointer(&path), GUINT_TO_POINTER(number));
    }
    return json_object_new_int64(number - 1);
}

static void describe_lookup(json_object *entry, const CompileJob *job, const char *directory)
{
    g_autofree char *name = compile_job_profile_name(job, directory);
    g_autofree char *given = g_build_filename(job->profile_dir, name, NULL);
    g_autofree char *path = g_canonicalize_filename(given, directory);
    json_set_text(entry, "profile_name", name);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        json_set_text(entry, "absent_profile", given);
}

static void describe(Collector *collector, const char *name, const CompileInputs *inputs,
                     guint index)
{
    const CompileJob *job = inputs->jobs->pdata[index];
    const GPtrArray *files = inputs->files->pdata[index];
    const char *directory = inputs->record->directory;
    json_object *objects = json_get(collector->side->manifest, "objects");
    json_object *entry = json_ensure_object(objects, name);
    json_set_text(entry, "compiler", job->compiler);
    for (char **flag = job->flags; *flag; flag++) {
        g_autoptr(GString) text = g_string_new(*flag);
        if (collector->root[1])
            g_string_replace(text, collector->root, ".", 0);
        json_object_array_add(json_ensure_array(entry, "flags"), json_text(text->str));
    }
    for (guint i = 0; i < files->len; i++)
        json_object_array_add(json_ensure_array(entry, "files"),
                              file_number(collector, directory, files->pdata[i]));
    if (job->profile_dir)
        describe_lookup(entry, job, directory);
}

static bool is_configure_probe(const char *path)
{
    return g_regex_match_simple(
        "/CMakeFiles/[0-9.]+[^/]*/CompilerId|/CMake(Tmp|Scratch)/|/meson-private/|[/-]conftest\\.",
        path, 0, 0);
}

static bool collect_job(Collector *collector, const CompileInputs *inputs, guint index,
                        GError **error)
{
    const CompileJob *job = inputs->jobs->pdata[index];
    g_autofree char *given = g_strconcat(job->stem, ".gcno", NULL);
    g_autofree char *path = g_canonicalize_filename(given, inputs->record->directory);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true; /* the build removed it, or a later command made the same object */
    GcovFile *notes = is_configure_probe(path) ? NULL : gcov_load(path, GCOV_NOTES, error);
    g_unlink(path);
    if (!notes)
        return is_configure_probe(path);
    const char *name = inside_root(collector, path);
    GcovEntry *entry = gcov_entries_add(collector->side->notes, name + (name[0] == '/'), notes);
    describe(collector, entry->name, inputs, index);
    return true;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp((*(GcovEntry *const *)a)->name, (*(GcovEntry *const *)b)->name);
}

PgoSide *pgo_objects_collect(const GPtrArray *records, GError **error)
{
    g_autoptr(GArray) all = pgo_inputs_find(records, error);
    if (!all)
        return NULL;
    g_autoptr(PgoSide) side = pgo_side_new();
    side->notes = gcov_entries_new();
    side->manifest = manifest_new();
    g_autofree char *root = realpath(".", NULL);
    g_autoptr(GHashTable) numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Collector collector = {side, root ? root : "/", numbers};
    for (guint i = all->len; i-- > 0;) {
        const CompileInputs *inputs = &g_array_index(all, CompileInputs, i);
        for (guint j = 0; j < inputs->jobs->len; j++)
            if (!collect_job(&collector, inputs, j, error))
                return NULL;
    }
    g_ptr_array_sort(side->notes, compare_entries);
    return g_steal_pointer(&side);
}

static void remove_file(const char *directory, const char *name, size_t length, const char *suffix)
{
    g_autofree char *given = g_strdup_printf("%.*s%s", (int)length, name, suffix);
    g_autofree char *path = g_canonicalize_filename(given, directory);
    GStatBuf status;
    if (g_lstat(path, &status) == 0 && S_ISREG(status.st_mode))
        g_unlink(path);
}

static size_t stem_length(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path);
}

/* The notes are still there if the build failed. */
static void remove_outputs(const CompileRecord *record)
{
    const char *output = record->output;
    bool compiles_only = g_strv_contains((const char *const *)record->arguments, "-c");
    if (output)
        remove_file(record->directory, output, strlen(output), "");
    if (output && compiles_only) {
        remove_file(record->directory, output, stem_length(output), ".gcno");
        return;
    }
    for (char **source = record->sources; *source; source++) {
        g_autofree char *base = g_path_get_basename(*source);
        g_autofree char *name =
            compiles_only ? g_strdup(base) : g_strconcat(output ? output : "a", "-", base, NULL);
        remove_file(record->directory, name, stem_length(name), ".gcno");
        if (compiles_only)
            remove_file(record->directory, name, stem_length(name), ".o");
    }
}

void pgo_objects_remove(const GPtrArray *records)
{
    for (guint i = 0; i < records->len; i++)
        if (!((const CompileRecord *)records->pdata[i])->is_clang)
            remove_outputs(records->pdata[i]);
}
