#include "study/hooks.h"

#include "build/disk.h"

/* A larger folder is watched in part. */
enum { MAX_WATCHED_FILES = 100000 };

/* A table of whole paths to text that changes whenever the file does. */
static GHashTable *stamps_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static char *stamp_of(const struct stat *status)
{
    return g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                           (intmax_t)status->st_ctim.tv_sec, status->st_ctim.tv_nsec);
}

static GHashTable *named_files(const Subject *subject)
{
    const Recipe *recipe = subject->recipe;
    g_autofree char *text = g_strjoin(" ", recipe_command(recipe), recipe->input, NULL);
    g_auto(GStrv) words = g_strsplit_set(text, " \t\n'\"<>|&;()=", -1);
    GHashTable *stamps = stamps_new();
    for (char **word = words; *word; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, subject->directory);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            g_hash_table_insert(stamps, g_steal_pointer(&path), stamp_of(&status));
    }
    return stamps;
}

/* Hidden folders hold caches, which every setup and other programs write to. */
static bool add_stamp(const char *path, G_GNUC_UNUSED const char *relative,
                      const struct stat *status, void *stamps)
{
    bool room = g_hash_table_size(stamps) < MAX_WATCHED_FILES;
    if (S_ISDIR(status->st_mode))
        return room && strrchr(path, '/')[1] != '.';
    struct stat target;
    if (room && stat(path, &target) == 0 && S_ISREG(target.st_mode))
        g_hash_table_insert(stamps, g_canonicalize_filename(path, NULL), stamp_of(&target));
    return true;
}

static GHashTable *files_in_folder(const Subject *subject)
{
    GHashTable *stamps = stamps_new();
    disk_walk(subject->directory ? subject->directory : ".", add_stamp, stamps);
    return stamps;
}

/* `exempt` may be NULL. */
static bool any_changed(GHashTable *stamps, GHashTable *exempt)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, stamps);
    for (void *path, *stamp; g_hash_table_iter_next(&files, &path, &stamp);) {
        struct stat status;
        g_autofree char *now = stat(path, &status) == 0 ? stamp_of(&status) : NULL;
        if (g_strcmp0(now, stamp) != 0 && !(exempt && g_hash_table_contains(exempt, path)))
            return true;
    }
    return false;
}

/* Runs the setup of `side`, and sets `undoes` if it may have undone an earlier side's: by leaving
 * the same command to run, or by rewriting a file that is not plainly its own. */
static bool set_up_side(const Lab *lab, const GPtrArray *subjects, guint side, GPtrArray *named,
                        bool *undoes, GError **error)
{
    Subject *subject = subjects->pdata[side];
    bool has_rival = false;
    for (guint k = 0; k < side; k++) {
        const Subject *earlier = subjects->pdata[k];
        has_rival |= subjects_differ_in_setup(subject, earlier);
        *undoes |=
            subjects_differ_in_setup(subject, earlier) &&
            g_strv_equal((const char *const *)subject->argv, (const char *const *)earlier->argv);
    }
    g_autoptr(GHashTable) before = has_rival && !*undoes ? files_in_folder(subject) : NULL;
    if (!lab->sampler->run_hook(lab->sampler, subject, subject->recipe->setup, error))
        return false;
    g_ptr_array_add(named, named_files(subject));
    *undoes |= before && any_changed(before, named->pdata[side]);
    return true;
}

bool hooks_set_up(const Lab *lab, const GPtrArray *subjects, GError **error)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    bool setups_differ = false, shared = false;
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[i], *first = subjects->pdata[0];
        if (!set_up_side(lab, subjects, i, named, &shared, error))
            return false;
        setups_differ |= g_strcmp0(subject->recipe->setup, first->recipe->setup) != 0;
    }
    for (guint i = 0; setups_differ && i < subjects->len; i++)
        shared |= any_changed(named->pdata[i], NULL);
    for (guint i = 0; i < subjects->len; i++)
        ((Subject *)subjects->pdata[i])->recipe->shares_setup = shared;
    return true;
}

bool hooks_clean_up(const Lab *lab, const GPtrArray *subjects, GError **error)
{
    bool clean = true;
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        clean &= lab->sampler->run_hook(lab->sampler, subject, subject->recipe->cleanup,
                                        clean ? error : NULL);
    }
    return clean;
}
