#include "measure/machine.h"

#include "base/kernel_files.h"
#include "base/processor.h"
#include "measure/settings.h"
#include <math.h>
#include <sys/utsname.h>
#include <unistd.h>

static void take_text(json_object *machine, const char *key, char *text)
{
    if (text && *text)
        json_set_text(machine, key, text);
    g_free(text);
}

/* The extensions that decide which code libraries and -march=native choose. */
static char *notable_features(char *const *flags)
{
    static const char *const notable[] = {"sse4_2",       "avx2",     "bmi2", "avx512f",
                                          "avx512_vbmi2", "amx_tile", "erms", "fsrm",
                                          "atomics",      "sve",      "sve2"};
    GString *found = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(notable); i++)
        if (g_strv_contains((const char *const *)flags, notable[i]))
            g_string_append_printf(found, "%s%s", found->len ? " " : "", notable[i]);
    return g_string_free(found, false);
}

static char *two_fields(const char *info, const char *first, const char *second)
{
    g_autofree char *a = kernel_field(info, first), *b = kernel_field(info, second);
    return a && b ? g_strdup_printf("%s %s, %s %s", first, a, second, b) : NULL;
}

static void describe_processor(json_object *machine)
{
    g_autofree char *info = kernel_text("", "/proc/cpuinfo");
    g_autofree char *flags = kernel_field(info, "flags"),
                    *features = kernel_field(info, "Features");
    g_auto(GStrv) words = g_strsplit(flags ? flags : features ? features : "", " ", -1);
    take_text(machine, "cpu", processor_model());
    take_text(machine, "cpu_model", two_fields(info, "cpu family", "model"));
    take_text(machine, "microcode", kernel_field(info, "microcode"));
    take_text(machine, "features", notable_features(words));
    take_text(machine, "l2_cache",
              kernel_text("", "/sys/devices/system/cpu/cpu0/cache/index2/size"));
    take_text(machine, "l3_cache",
              kernel_text("", "/sys/devices/system/cpu/cpu0/cache/index3/size"));
    json_set_integer(machine, "cpus", g_get_num_processors());
    if (flags)
        json_set_bool(machine, "virtual",
                      g_strv_contains((const char *const *)words, "hypervisor"));
}

static void describe_settings(json_object *machine)
{
    const char *unused;
    Switch turbo = settings_turbo("", &unused, &unused), smt = settings_smt("");
    take_text(machine, "governor",
              kernel_text("", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"));
    if (turbo)
        json_set_bool(machine, "turbo", turbo == SWITCH_ON);
    if (smt)
        json_set_bool(machine, "smt", smt == SWITCH_ON);
    g_autofree char *modes = kernel_text("", "/sys/kernel/mm/transparent_hugepage/enabled");
    const char *chosen = modes ? strchr(modes, '[') : NULL;
    take_text(machine, "huge_pages",
              chosen ? g_strndup(chosen + 1, strcspn(chosen + 1, "]")) : NULL);
    double quota = settings_quota("").cpus;
    if (isfinite(quota))
        json_set_number(machine, "cpu_quota", quota);
}

/* Variables that hold free text or paths, such as JAVA_TOOL_OPTIONS, may hold secrets too. */
static char *speed_environment(void)
{
    static const char *const shown[] = {"LANG",
                                        "LC_ALL",
                                        "GLIBC_TUNABLES",
                                        "MALLOC_ARENA_MAX",
                                        "LD_BIND_NOW",
                                        "OMP_NUM_THREADS",
                                        "OMP_PROC_BIND",
                                        "OPENBLAS_NUM_THREADS",
                                        "MKL_NUM_THREADS",
                                        "RAYON_NUM_THREADS",
                                        "JULIA_NUM_THREADS",
                                        "GOMAXPROCS",
                                        "GOGC",
                                        "PYTHONHASHSEED",
                                        "DOTNET_TieredCompilation",
                                        "DOTNET_TieredPGO"};
    static const char *const named_only[] = {"LD_PRELOAD", "LD_LIBRARY_PATH", "JAVA_TOOL_OPTIONS",
                                             "NODE_OPTIONS"};
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        if (g_getenv(shown[i]))
            g_string_append_printf(list, "%s=%s ", shown[i], g_getenv(shown[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(named_only); i++)
        if (g_getenv(named_only[i]))
            g_string_append_printf(list, "%s=(set) ", named_only[i]);
    return g_strchomp(g_string_free(list, false));
}

json_object *machine_describe(void)
{
    json_object *machine = json_object_new_object();
    struct utsname system;
    char libc[64] = "";
    uname(&system);
    confstr(_CS_GNU_LIBC_VERSION, libc, sizeof libc);
    json_set_text(machine, "architecture", system.machine);
    describe_processor(machine);
    json_set_integer(machine, "memory_mib", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20);
    take_text(machine, "system", g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME));
    json_set_text(machine, "kernel", system.release);
    take_text(machine, "libc", g_strdup(libc));
    describe_settings(machine);
    take_text(machine, "environment", speed_environment());
    return machine;
}
