#include "study/pgo.h"

#include "base/progress.h"
#include "build/wrappers.h"
#include "pgo/manifest.h"
#include "study/pgo_objects.h"
#include "study/pgo_site.h"
#include <unistd.h>

/* Lets the user name the very build that refuses the profile. */
static const char drop_profile_use[] =
    "*self_spec:\n+ %<fprofile-use* %<fauto-profile* %<fbranch-probabilities\n\n";

/* Every process of the command holds the leash, so the guard waits for the last of them. */
static const char on_leash[] = "exec /bin/sh -c \"$1\" 9<>\"$0\"";

/* Whatever runs meanwhile writes its counts under `counts` in the scratch folder. */
static bool run_instrumented(const PgoSite *site, const char *title, const char *command,
                             const char *counts, GError **error)
{
    g_autofree char *specs = g_build_filename(site->scratch, "specs", NULL);
    g_autofree char *specs_flag = g_strconcat("-specs=", specs, NULL);
    g_autofree char *prefix = g_strconcat("GCOV_PREFIX=", site->scratch, "/", counts, NULL);
    char *const argv[] = {"/bin/sh", "-c", (char *)on_leash, site->leash, (char *)command, NULL};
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

static PgoSide *build_and_train(const PgoSite *site, const char *build, const char *train,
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
    return side && check_compiled(side, records, error) ? g_steal_pointer(&side) : NULL;
}

static PgoSide *build_in_place(const PgoSite *site, const char *build, const char *train,
                               GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(PgoSide) side = build_and_train(site, build, train, &failure);
    if (!pgo_site_restore(site, error))
        return NULL;
    if (side) /* only a failure names the log, which a training can make huge */
        (void)!ftruncate(site->log_fd, 0);
    else
        g_propagate_error(error, g_steal_pointer(&failure));
    return g_steal_pointer(&side);
}

PgoSide *pgo_build_notes(const char *build, const char *profile, GError **error)
{
    g_autoptr(PgoSite) site = pgo_site_open(profile, error);
    return site ? build_in_place(site, build, NULL, error) : NULL;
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
    g_autoptr(PgoSite) site = pgo_site_open(NULL, error);
    g_autoptr(PgoSide) side = site ? build_in_place(site, build, train, error) : NULL;
    if (!side)
        return NULL;
    g_autofree char *counts = g_build_filename(site->scratch, "counts", NULL);
    g_autoptr(GPtrArray) written = g_file_test(counts, G_FILE_TEST_IS_DIR)
                                       ? gcov_folder_load(counts, GCOV_COUNTS, error)
                                       : gcov_entries_new();
    if (!written) {
        g_prefix_error(error, "the training was killed as it wrote its counts, or the temporary "
                              "folder is full: ");
        return NULL;
    }
    adopt_counts(side, written);
    if (side->counts->len)
        return g_steal_pointer(&side);
    (void)fail(error, "the training wrote no counts. It must run the program that the build made, "
                      "leave GCOV_PREFIX in its environment, and let it exit normally");
    return NULL;
}
