/* The files are described in the kernel's admin guide: pm/cpufreq, pm/intel_pstate, hw-vuln/l1tf,
 * cgroup-v2 and scheduler/sched-bwc. */
#include "measure/settings.h"

#include "base/kernel_files.h"
#include <math.h>

#define CPU_FOLDER "/sys/devices/system/cpu"

double settings_number(const char *root, const char *path)
{
    g_autofree char *text = kernel_text(root, path);
    return kernel_number(text);
}

Switch settings_turbo(const char *root, const char **path, const char **off_value)
{
    static const char *const controls[][2] = {{CPU_FOLDER "/intel_pstate/no_turbo", "1"},
                                              {CPU_FOLDER "/cpufreq/boost", "0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(controls); i++) {
        g_autofree char *value = kernel_text(root, controls[i][0]);
        *path = controls[i][0];
        *off_value = controls[i][1];
        if (value)
            return g_str_equal(value, *off_value) ? SWITCH_OFF : SWITCH_ON;
    }
    return SWITCH_UNKNOWN;
}

Switch settings_smt(const char *root)
{
    double active = settings_number(root, CPU_FOLDER "/smt/active");
    return isnan(active) ? SWITCH_UNKNOWN : active ? SWITCH_ON : SWITCH_OFF;
}

char *settings_governors(const char *root)
{
    g_autofree char *folder = g_strconcat(root, CPU_FOLDER "/cpufreq/", NULL);
    g_autoptr(GDir) policies = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; policies && (name = g_dir_read_name(policies));) {
        g_autofree char *path = g_strconcat(name, "/scaling_governor", NULL);
        g_autofree char *governor = kernel_text(folder, path);
        if (governor && !g_ptr_array_find_with_equal_func(found, governor, g_str_equal, NULL))
            g_ptr_array_add(found, g_steal_pointer(&governor));
    }
    g_ptr_array_add(found, NULL);
    return found->len > 1 ? g_strjoinv(", ", (char **)found->pdata) : NULL;
}

gboolean settings_mixed_cores(const char *root)
{
    g_autofree char *efficient = kernel_text(root, "/sys/devices/cpu_atom/cpus");
    double first = settings_number(root, CPU_FOLDER "/cpu0/cpu_capacity"), capacity = first;
    for (guint cpu = 1; !isnan(capacity) && fabs(capacity / first - 1) < 0.1; cpu++) {
        g_autofree char *path = g_strdup_printf(CPU_FOLDER "/cpu%u/cpu_capacity", cpu);
        capacity = settings_number(root, path);
    }
    return (efficient && *efficient) || !isnan(capacity);
}

CpuTicks settings_ticks(const char *root)
{
    enum { IDLE = 3, IO_WAIT = 4, STEAL = 7 };
    g_autofree char *text = kernel_text(root, "/proc/stat");
    g_autofree char *line = kernel_field(text, "cpu");
    if (!line)
        return (CpuTicks){NAN, NAN, NAN};
    CpuTicks ticks = {0};
    char *rest = line;
    for (guint column = 0; column <= STEAL; column++) {
        double count = g_ascii_strtod(rest, &rest);
        ticks.total += count;
        ticks.busy += column == IDLE || column == IO_WAIT || column == STEAL ? 0 : count;
        ticks.stolen = count;
    }
    return ticks;
}

static void read_quota(const char *folder, CpuQuota *tightest)
{
    g_autofree char *limit = kernel_text(folder, "/cpu.max");
    double cpus = limit ? kernel_number(limit) / kernel_number(strchr(limit, ' '))
                        : settings_number(folder, "/cpu.cfs_quota_us") /
                              settings_number(folder, "/cpu.cfs_period_us");
    if (!(cpus > 0 && cpus < tightest->cpus))
        return;
    g_autofree char *statistics = kernel_text(folder, "/cpu.stat");
    g_autofree char *throttled = kernel_field(statistics, "nr_throttled");
    g_autofree char *periods = kernel_field(statistics, "nr_periods");
    *tightest = (CpuQuota){cpus, kernel_number(throttled), kernel_number(periods)};
}

CpuQuota settings_quota(const char *root)
{
    CpuQuota tightest = {INFINITY};
    g_autofree char *text = kernel_text(root, "/proc/self/cgroup");
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* number, controllers, path */
        if (g_strv_length(fields) != 3)
            continue;
        g_auto(GStrv) controllers = g_strsplit(fields[1], ",", -1);
        if (*fields[1] && !g_strv_contains((const char *const *)controllers, "cpu"))
            continue;
        for (char *end = strchr(fields[2], '\0'); end; end = strrchr(fields[2], '/')) {
            *end = '\0';
            g_autofree char *folder =
                g_strconcat(root, "/sys/fs/cgroup/", fields[1], fields[2], NULL);
            read_quota(folder, &tightest);
        }
    }
    return tightest;
}
