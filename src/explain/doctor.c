#include "explain/doctor.h"

#include <math.h>

typedef enum { CHECK_FINE, CHECK_WARNING, CHECK_UNKNOWN } Outcome;

/* Owns its texts. */
typedef struct {
    Outcome outcome;
    char *finding;
    char *remedy; /* for a warning */
} Check;

#define found(outcome, ...) ((Check){outcome, g_strdup_printf(__VA_ARGS__)})

static Check with_remedy(Check check, const char *remedy)
{
    check.remedy = check.outcome == CHECK_WARNING ? g_strdup(remedy) : NULL;
    return check;
}

static Check check_governor(const Checkup *checkup)
{
    if (!checkup->governors)
        return found(CHECK_UNKNOWN, "not visible, as in most virtual machines");
    return with_remedy(
        found(!g_str_equal(checkup->governors, "performance"), "%s", checkup->governors),
        "The clock follows the load, so short runs start slowly. Fix it with "
        "`sudo cpupower frequency-set -g performance`.");
}

static Check check_turbo(const Checkup *checkup)
{
    if (checkup->turbo != SWITCH_ON)
        return checkup->turbo ? found(CHECK_FINE, "off") : found(CHECK_UNKNOWN, "not visible");
    g_autofree char *remedy =
        g_strdup_printf("The clock follows heat and the other cores' load. Turn it off with "
                        "`echo %s | sudo tee %s`.",
                        checkup->turbo_off, checkup->turbo_path);
    return with_remedy(found(CHECK_WARNING, "on"), remedy);
}

static Check check_smt(const Checkup *checkup)
{
    if (checkup->smt != SWITCH_ON)
        return checkup->smt ? found(CHECK_FINE, "off") : found(CHECK_UNKNOWN, "not visible");
    return with_remedy(found(CHECK_WARNING, "on"),
                       "Work on a core's other thread slows the run. Keep the machine idle, or run "
                       "`echo off | sudo tee /sys/devices/system/cpu/smt/control`.");
}

static Check check_cores(const Checkup *checkup)
{
    return with_remedy(found(checkup->mixed_cores, "%s",
                             checkup->mixed_cores ? "fast and slow ones" : "all alike"),
                       "A run's time depends on the core that it gets. Keep to one kind with "
                       "`taskset -c LIST whyslower ...`; `lscpu -e` shows which is which.");
}

static Check check_steal(const Checkup *checkup)
{
    if (!isfinite(checkup->stolen))
        return found(CHECK_UNKNOWN, "not measured");
    return with_remedy(
        found(checkup->stolen > 0.01, "%s of CPU time", format_percent(checkup->stolen).text),
        "The hypervisor gives these CPUs to other guests. Use dedicated CPUs, or judge `--metric "
        "cpu`.");
}

static Check check_throttling(const Checkup *checkup)
{
    CpuQuota quota = checkup->quota;
    if (isinf(quota.cpus))
        return found(CHECK_FINE, "no CPU limit");
    double share = quota.periods > 0 ? quota.throttled_periods / quota.periods : 0;
    return with_remedy(
        found(share > 0 || quota.cpus <= 1, "limit of %g CPU%s, reached in %s of periods",
              quota.cpus, plural(quota.cpus), format_percent(share).text),
        "At the limit, everything in the control group stops until the next period. Give whole "
        "CPUs instead: `--cpuset-cpus` in place of `--cpus` in Docker, and no CPU limit in "
        "Kubernetes.");
}

static Check check_load(const Checkup *checkup)
{
    if (!isfinite(checkup->busy))
        return found(CHECK_UNKNOWN, "not measured");
    return with_remedy(found(checkup->busy > 0.15, "CPUs %.0f%% busy, load average %.2f",
                             100 * checkup->busy, checkup->load),
                       "Other programs compete for cores, caches and memory. `top` shows which; "
                       "stop them, or allow "
                       "more time with `--max-time`.");
}

static Check check_profiler(const Checkup *checkup)
{
    if (checkup->can_perf)
        return found(CHECK_FINE, "perf_event_open works");
    const char *open_perf = checkup->paranoid > 2 ? "run `sudo sysctl kernel.perf_event_paranoid=2`"
                                                  : "start the container with `--cap-add PERFMON`";
    const char *open_ptrace = checkup->ptrace_scope > 1
                                  ? "run `sudo sysctl kernel.yama.ptrace_scope=1`"
                                  : "allow ptrace with `--cap-add SYS_PTRACE`";
    g_autofree char *remedy =
        checkup->can_ptrace
            ? g_strdup_printf("Causes are still found, from fewer samples. For more, %s.",
                              open_perf)
            : g_strdup_printf("Verdicts work, but no function can be blamed. Either %s, or %s.",
                              open_perf, open_ptrace);
    return with_remedy(
        found(CHECK_WARNING, "%s",
              checkup->can_ptrace ? "only ptrace works" : "neither perf nor ptrace works"),
        remedy);
}

static const struct {
    const char *key, *title;
    Check (*make)(const Checkup *checkup);
} checks[] = {
    {"governor", "Governor", check_governor},
    {"turbo", "Turbo", check_turbo},
    {"smt", "SMT", check_smt},
    {"cores", "Cores", check_cores},
    {"steal", "Steal time", check_steal},
    {"throttling", "Throttling", check_throttling},
    {"load", "Load", check_load},
    {"profiler", "Profiler", check_profiler},
};

static Label rough_time(double seconds)
{
    Label label;
    if (seconds < 100)
        g_snprintf(label.text, sizeof label.text, "%.*f s", seconds < 2, fmax(seconds, 0.1));
    else
        g_snprintf(label.text, sizeof label.text, "%.0f min", seconds / 60);
    return label;
}

static void explain_noise(Report *report, const Checkup *checkup, const Policy *policy)
{
    if (!isfinite(checkup->needed_s)) {
        report_answer(report, TONE_WARNING, "Too few runs were made to measure the noise.");
        return;
    }
    report_answer(report, checkup->needed_s > policy->max_time_s ? TONE_WARNING : TONE_GOOD,
                  "A %g%% change takes about %s to see here.", 100 * policy->threshold,
                  rough_time(checkup->needed_s).text);
    report_text(
        report,
        "That is for a program of %s, whose time varied by %s between the two runs of a pair "
        "(%u pairs). Noise comes in phases, so ask again later.",
        format_seconds(checkup->run_s).text, format_percent(checkup->noise).text, checkup->pairs)
        ->tone = TONE_QUIET;
    json_object *noise = json_ensure_object(report->document, "noise");
    json_set_number(noise, "change", policy->threshold);
    json_set_number(noise, "seconds_needed", checkup->needed_s);
    json_set_number(noise, "run_seconds", checkup->run_s);
    json_set_number(noise, "stddev", checkup->noise);
    json_set_integer(noise, "pairs", checkup->pairs);
}

void explain_checkup(Report *report, const Checkup *checkup, const Policy *policy)
{
    static const char *const words[] = {"ok", "warning", "unknown"};
    static const Tone tones[] = {TONE_GOOD, TONE_WARNING, TONE_QUIET};
    explain_noise(report, checkup, policy);
    Table *table = report_table(report, "lll", "Check", "Status", "Found");
    bool any_remedy = false;
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        Check check = checks[i].make(checkup);
        table_cell(table, TONE_PLAIN, "%s", checks[i].title);
        table_cell(table, tones[check.outcome], "%s", words[check.outcome]);
        table_cell(table, TONE_PLAIN, "%s", check.finding);
        json_object *entry = json_append_object(report->document, "checks");
        json_set_text(entry, "name", checks[i].key);
        json_set_text(entry, "status", words[check.outcome]);
        json_set_text(entry, "finding", check.finding);
        if (check.remedy) {
            if (!any_remedy)
                report_heading(report, "Remedies");
            any_remedy = true;
            report_text(report, "%s: %s", checks[i].title, check.remedy);
            json_set_text(entry, "remedy", check.remedy);
        }
        g_free(check.finding);
        g_free(check.remedy);
    }
}
