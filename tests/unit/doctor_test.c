#include "base/files.h"
#include "explain/doctor.h"

#include <math.h>

#define CPU "/sys/devices/system/cpu"

static void put(const char *root, const char *path, const char *text)
{
    g_autofree char *full = g_strconcat(root, path, NULL), *folder = g_path_get_dirname(full);
    g_mkdir_with_parents(folder, 0700);
    g_assert_true(g_file_set_contents_full(full, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* The check's status, finding and remedy on one line must match the pattern. */
static void expect_check(const Checkup *checkup, const char *name, const char *pattern)
{
    g_autoptr(Report) report = report_new();
    Policy policy = policy_default();
    explain_checkup(report, checkup, &policy);
    json_object *checks = json_get(report->document, "checks"), *check = NULL;
    for (size_t i = 0; i < json_length(checks); i++)
        if (g_str_equal(json_get_text(json_at(checks, i), "name"), name))
            check = json_at(checks, i);
    g_autofree char *line =
        g_strjoin(" | ", json_get_text(check, "status"), json_get_text(check, "finding"),
                  json_get_text(check, "remedy"), NULL);
    if (!g_pattern_match_simple(pattern, line))
        g_error("%s: %s", name, line);
}

static void test_laptop(void)
{
    g_autoptr(TempDir) root = temp_dir_new(NULL);
    put(root, CPU "/cpufreq/policy0/scaling_governor", "performance\n");
    put(root, CPU "/cpufreq/policy1/scaling_governor", "powersave\n");
    put(root, CPU "/intel_pstate/no_turbo", "0\n");
    put(root, CPU "/smt/active", "1\n");
    put(root, "/sys/devices/cpu_atom/cpus", "8-15\n");
    put(root, "/proc/sys/kernel/perf_event_paranoid", "4\n");
    g_autoptr(Checkup) checkup = checkup_read(root);
    checkup->can_ptrace = true;
    checkup->busy = 0.5;
    expect_check(checkup, "governor", "warning | *powersave* | *cpupower*");
    expect_check(checkup, "turbo", "warning | on | *echo 1 | sudo tee */no_turbo*");
    expect_check(checkup, "smt", "warning | on | *smt/control*");
    expect_check(checkup, "cores", "warning | *taskset*");
    expect_check(checkup, "load", "warning | *50%*");
    expect_check(checkup, "profiler", "warning | only ptrace* | *perf_event_paranoid=2*");
}

static void test_tuned_server(void)
{
    g_autoptr(TempDir) root = temp_dir_new(NULL);
    put(root, CPU "/cpufreq/policy0/scaling_governor", "performance\n");
    put(root, CPU "/cpufreq/boost", "0\n");
    put(root, CPU "/smt/active", "0\n");
    put(root, CPU "/cpu0/cpu_capacity", "1024\n");
    put(root, CPU "/cpu1/cpu_capacity", "1024\n");
    put(root, "/proc/self/cgroup", "0::/\n");
    put(root, "/sys/fs/cgroup/cpu.max", "max 100000\n");
    g_autoptr(Checkup) checkup = checkup_read(root);
    for (const char *const *name =
             (const char *[]){"governor", "turbo", "smt", "cores", "throttling", NULL};
         *name; name++)
        expect_check(checkup, *name, "ok | *");
}

static void test_containers(void)
{
    g_autoptr(TempDir) root = temp_dir_new(NULL);
    put(root, "/proc/self/cgroup", "0::/pod/box\n");
    put(root, "/sys/fs/cgroup/pod/box/cpu.max", "400000 100000\n");
    put(root, "/sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
    put(root, "/sys/fs/cgroup/pod/cpu.stat", "usage_usec 9\nnr_periods 200\nnr_throttled 50\n");
    g_autoptr(Checkup) checkup = checkup_read(root);
    expect_check(checkup, "throttling", "warning | limit of 1.5 CPUs, reached in 25*");
    expect_check(checkup, "governor", "unknown | *");

    put(root, "/proc/self/cgroup", "5:cpuset:/pod\n4:cpu,cpuacct:/docker/abc\n");
    put(root, "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
    put(root, "/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    g_assert_cmpfloat(settings_quota(root).cpus, ==, 0.5);

    put(root, "/proc/stat", "cpu  10 1 4 70 5 0 0 10 7 0\ncpu0 1 1 1 1 1 1 1 1 1 1\n");
    CpuTicks ticks = settings_ticks(root);
    g_assert_true(ticks.total == 100 && ticks.busy == 15 && ticks.stolen == 10);
}

static double pairs_needed(double noise)
{
    enum { COUNT = 200 };
    g_autoptr(gsl_rng) rng = random_new(1);
    double before[COUNT], after[COUNT];
    for (guint i = 0; i < COUNT; i++) {
        before[i] = exp(gsl_ran_gaussian(rng, noise / M_SQRT2));
        after[i] = exp(gsl_ran_gaussian(rng, noise / M_SQRT2));
    }
    return pairs_to_see_change(before, after, COUNT,
                               &(Lab){.rng = rng, .policy = policy_default()});
}

/* A single look at 95% would need (1.96 × 8 / 2)² = 61 pairs; looking often costs a few times that.
 */
static void test_effort_follows_the_noise(void)
{
    g_assert_cmpfloat(pairs_needed(0.002), <, 25);
    g_assert_cmpfloat(pairs_needed(0.08), >, 61);
    g_assert_cmpfloat(pairs_needed(0.08), <, 600);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/doctor/laptop", test_laptop);
    g_test_add_func("/doctor/tuned-server", test_tuned_server);
    g_test_add_func("/doctor/containers", test_containers);
    g_test_add_func("/doctor/effort-follows-the-noise", test_effort_follows_the_noise);
    return g_test_run();
}
