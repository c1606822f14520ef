#include "study/pgo.h"

#include "base/files.h"
#include "base/progress.h"
#include "build/cache.h"
#include "build/wrappers.h"
#include "pgo/manifest.h"
#include "study/pgo_keep.h"
#include "study/pgo_objects.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* Lets the user name the very build that refuses the profile. */
static const char drop_profile_use[] =
    "*self_spec:\n+ %<fprofile-use* %<fauto-profile* %<fbranch-probabilities\n\n";

/* The stand-ins for the compilers outlast us, since CMake and configure remember their paths. */
typedef struct {
    TempDir *scratch;
    char *wrappers, *log;
    int lock;
} Site;

static void site_clear(Site *site)
{
    temp_dir_free(site->scratch);
    g_free(site->wrappers);
    g_free(site->log);
    if (site->lock > 0)
        close(site->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Site, site_clear)

static bool site_open(Site *site, GError **error)
{
    g_autofree char *cache = cache_folder("pgo", error);
    if (!cache || !(site->scratch = temp_dir_new(error)))
        return false;
    g_autofree char *here = realpath(".", NULL);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, here ? here : "", -1);
    site->wrappers = g_build_filename(cache, key, NULL);
    site->log = g_strconcat(site->wrappers, ".log", NULL);
    site->lock = open(site->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (site->lock >= 0 && flock(site->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, "another whyslower is building in this folder");
    if (site->lock < 0 || ftruncate(site->lock, 0) != 0)
        return fail_errno(error, "cannot write %s", site->log);
    tree_remove(site->wrappers);
    return true;
}

/* Whatever runs meanwhile writes its counts under `counts` in the scratch folder. */
static bool run_instrumented(const Site *site, const char *title, const char *command,
                             const char *counts, GError **error)
{
    g_autofree char *specs = g_build_filename(site->scratch, "specs", NULL);
    g_autofree char *specs_flag = g_strconcat("-specs=", specs, NULL);
    g_autofree char *prefix = g_strconcat("GCOV_PREFIX=", site->scratch, "/", counts, NULL);
    char *const argv[] = {"/bin/sh", "-c", (char *)command, NULL};
    char *const env[] = {prefix, "GCOV_PREFIX_STRIP", NULL};
    /* Atomic always: plain counters lose most of a threaded program's counts without a trace. */
    char *const flags[] = {specs_flag, "-fprofile-generate", "-ftest-coverage",
                           "-fprofile-update=prefer-atomic", NULL};
    WrappedBuild build = {.folder = site->wrappers,
                          .title = title,
                          .argv = argv,
                          .env = env,
                          .gcc_flags = flags,
                          .log = site->log};
    return file_write(specs, drop_profile_use, strlen(drop_profile_use), error) &&
           wrappers_run(&build, error);
}

static bool check_compiled(const PgoSide *side, const GPtrArray *records, GError **error)
{
    if (side->notes->len)
        return true;
    for (guint i = 0; i < records->len; i++)
        if (((const CompileRecord *)records->pdata[i])->is_clang)
            return fail(error,
                        "the build compiles with Clang, and only GCC's profiles can be read");
    return fail(
        error, "the build compiled nothing with GCC. Make it rebuild everything (`make -B`, or "
               "`cmake --fresh` first), and have it find the compiler through PATH, CC, CXX or FC");
}

static PgoSide *build_and_train(const Site *site, const char *build, const char *train,
                                GError **error)
{
    bool ok = run_instrumented(site, "The build", build, "discarded", error) &&
              (!train || run_instrumented(site, "The training", train, "counts", error));
    g_autoptr(GPtrArray) records = wrappers_compiles(site->wrappers, ok ? error : NULL);
    if (!records)
        return NULL;
    progress_show("Listing the headers and flags of %u compile%s", records->len,
                  plural(records->len));
    g_autoptr(PgoSide) side = ok ? pgo_objects_collect(records, error) : NULL;
    progress_clear();
    pgo_objects_remove(records);
    return side && check_compiled(side, records, error) ? g_steal_pointer(&side) : NULL;
}

/* `profile` is the sender's folder, or NULL. */
static PgoSide *build_in_place(Site *site, const char *build, const char *train,
                               const char *profile, GError **error)
{
    const char *const folders[] = {".", profile, NULL};
    g_autofree char *kept =
        site_open(site, error) ? pgo_keep(site->wrappers, folders, error) : NULL;
    if (!kept)
        return NULL;
    g_autoptr(GError) failure = NULL;
    g_autoptr(PgoSide) side = build_and_train(site, build, train, &failure);
    if (!pgo_put_back(kept, error))
        return NULL;
    if (!side)
        g_propagate_error(error, g_steal_pointer(&failure));
    return g_steal_pointer(&side);
}

PgoSide *pgo_build_notes(const char *build, const char *profile, GError **error)
{
    g_auto(Site) site = {0};
    return build_in_place(&site, build, NULL, profile, error);
}

/* Gives each object's counts the name of its notes, wherever the build had them written. */
static void adopt_counts(PgoSide *side, const GPtrArray *written)
{
    g_autoptr(GHashTable) counts_of = gcov_entries_pair(side->notes, written, true);
    side->counts = gcov_entries_new();
    for (guint i = 0; i < side->notes->len; i++) {
        const GcovEntry *notes = side->notes->pdata[i];
        GcovEntry *counts = g_hash_table_lookup(counts_of, notes);
        g_autofree char *name = g_strconcat(notes->name, ".gcda", NULL);
        if (counts && counts->file->stamp == notes->file->stamp)
            gcov_entries_add(side->counts, name, g_steal_pointer(&counts->file));
        else if (notes->file->functions->len)
            json_set_bool(manifest_object(side->manifest, notes->name), "untrained", true);
    }
}

PgoSide *pgo_record(const char *build, const char *train, GError **error)
{
    g_auto(Site) site = {0};
    g_autoptr(PgoSide) side = build_in_place(&site, build, train, NULL, error);
    if (!side)
        return NULL;
    g_autofree char *counts = g_build_filename(site.scratch, "counts", NULL);
    g_autoptr(GPtrArray) written = g_file_test(counts, G_FILE_TEST_IS_DIR)
                                       ? gcov_folder_load(counts, GCOV_COUNTS, error)
                                       : gcov_entries_new();
    if (!written)
        return NULL;
    adopt_counts(side, written);
    if (side->counts->len)
        return g_steal_pointer(&side);
    (void)fail(error, "the training wrote no counts. It must run the program that the build made, "
                      "leave GCOV_PREFIX in its environment, and let it exit normally");
    return NULL;
}
