#include "study/doctor.h"

#include "measure/judge.h"
#include "profile/profiler.h"
#include "stats/summary.h"
#include <math.h>

Checkup *checkup_read(const char *root)
{
    Checkup *checkup = g_new0(Checkup, 1);
    checkup->governors = settings_governors(root);
    checkup->turbo = settings_turbo(root, &checkup->turbo_path, &checkup->turbo_off);
    checkup->smt = settings_smt(root);
    checkup->mixed_cores = settings_mixed_cores(root);
    checkup->quota = settings_quota(root);
    checkup->paranoid = settings_number(root, "/proc/sys/kernel/perf_event_paranoid");
    checkup->ptrace_scope = settings_number(root, "/proc/sys/kernel/yama/ptrace_scope");
    checkup->load = settings_number(root, "/proc/loadavg");
    checkup->stolen = checkup->busy = checkup->needed_s = NAN;
    return checkup;
}

void checkup_free(Checkup *checkup)
{
    if (checkup)
        g_free(checkup->governors);
    g_free(checkup);
}

/* Efron 1979: pairs are drawn with replacement, and each is turned round at random, which is how
 * two runs of one program in random order behave. */
static double pairs_in_one_trial(const double *before, const double *after, guint count,
                                 const Lab *lab)
{
    enum { MOST_PAIRS = 2000 };
    g_autofree double *old = g_new(double, MOST_PAIRS), *new = g_new(double, MOST_PAIRS);
    for (guint i = 0; i < MOST_PAIRS; i++) {
        guint drawn = gsl_rng_uniform_int(lab->rng, count),
              turned = gsl_rng_uniform_int(lab->rng, 2);
        old[i] = (turned ? after : before)[drawn];
        new[i] = (turned ? before : after)[drawn] * (1 + lab->policy.threshold);
    }
    for (guint pairs = MAX(lab->policy.min_pairs, 4);; pairs += pairs / 4) {
        pairs = MIN(pairs, MOST_PAIRS);
        Verdict verdict = judge_evidence(&(Evidence){old, new, pairs}, &lab->policy);
        if (verdict.low > 1)
            return pairs;
        if (pairs == MOST_PAIRS) /* the interval narrows as the square root of the count */
            return pairs *
                   fmax(1, pow((verdict.high - verdict.low) / 2 / lab->policy.threshold, 2));
    }
}

double pairs_to_see_change(const double *before, const double *after, guint count, const Lab *lab)
{
    double trials[15];
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++)
        trials[i] = pairs_in_one_trial(before, after, count, lab);
    return median_of(trials, G_N_ELEMENTS(trials));
}

static bool can_profile(ProfilerKind kind)
{
    g_autoptr(Launcher) launcher = launcher_open(NULL);
    g_autoptr(Images) images = images_new();
    Profiler profiler = {kind, 0.001, images};
    Launch launch = {.argv = (char *[]){"/bin/sh", "-c", ":", NULL}, .timeout_s = 10};
    g_auto(LaunchResult) result = {0};
    g_autoptr(Recording) recording =
        launcher ? profiler_run(&profiler, launcher, &launch, &result, NULL) : NULL;
    return recording != NULL;
}

static void summarise(Checkup *checkup, const Comparison *comparison)
{
    enum { FEWEST_BLOCKS = 5 };
    g_autoptr(GArray) before = dataset_block_means(comparison->dataset, 0, METRIC_WALL);
    g_autoptr(GArray) after = dataset_block_means(comparison->dataset, 1, METRIC_WALL);
    const double *a = (double *)before->data, *b = (double *)after->data;
    if (before->len < FEWEST_BLOCKS)
        return;
    g_autofree double *log_ratios = g_new(double, before->len);
    for (guint i = 0; i < before->len; i++)
        log_ratios[i] = log(b[i] / a[i]);
    checkup->pairs = dataset_pairs(comparison->dataset);
    checkup->run_s = median_of(a, before->len);
    checkup->noise = summary_of(log_ratios, before->len).stddev;
    checkup->needed_s = pairs_to_see_change(a, b, before->len, &comparison->lab) *
                        comparison->elapsed_s / before->len;
}

bool checkup_measure(Checkup *checkup, const Lab *lab, const char *command, double seconds,
                     GError **error)
{
    enum { IDLE_WATCH_US = 200000, FEWEST_PAIRS = 8 };
    CpuTicks start = settings_ticks("");
    g_usleep(IDLE_WATCH_US);
    CpuTicks rested = settings_ticks("");
    checkup->busy = (rested.busy - start.busy) / (rested.total - start.total);
    checkup->can_perf = can_profile(PROFILER_PERF);
    checkup->can_ptrace = can_profile(PROFILER_PTRACE);

    g_autoptr(GPtrArray) recipes = recipes_new();
    g_ptr_array_add(
        recipes,
        recipe_new(command ? command : "i=0; while [ $i -lt 15000 ]; do i=$((i + 1)); done"));
    g_autoptr(Subject) subject =
        subject_new(recipes->pdata[0], "the command", recipes_need_shell(recipes), error);
    if (!subject)
        return false;
    g_autoptr(Comparison) comparison = comparison_new(lab, (Subject *[]){subject, subject}, 2);
    while (comparison->stop != STOP_INTERRUPTED &&
           (comparison->elapsed_s < seconds || dataset_blocks(comparison->dataset) < FEWEST_PAIRS))
        if (!comparison_step(comparison, error))
            return false;
    /* Over the time that CPUs wanted to run: an idle one has nothing stolen. */
    CpuTicks end = settings_ticks("");
    checkup->stolen =
        (end.stolen - rested.stolen) / (end.busy - rested.busy + end.stolen - rested.stolen);
    summarise(checkup, comparison);
    return true;
}
