#include "jit/recorder.h"

#include "base/embedded.h"
#include "base/files.h"
#include "jit/mender.h"
#include "jit/readers.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

EMBEDDED_DECLARE(node_preload);

struct JitRecorder {
    const Runtime *runtime;
    Subject *subject;
    TempDir *folder;
    char *logs; /* inside the folder */
    TickScale scale;
    Mender *mender; /* or NULL */
};

void subject_set_variable(Subject *subject, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *value = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GStrv *env = &subject->recipe->env;
    *env = g_environ_setenv(g_environ_unsetenv(*env, name), name, value, true);
}

void subject_extend_variable(Subject *subject, const char *variable, const char *words)
{
    const char *before = g_environ_getenv(subject->recipe->env, variable);
    before = before ? before : g_getenv(variable);
    subject_set_variable(subject, variable, "%s%s%s", before ? before : "", before ? " " : "",
                         words);
}

static void log_hotspot(JitRecorder *recorder)
{
    /* HotSpot joins quoted parts as a shell does, but knows no backslash. */
    g_autoptr(GString) folder = g_string_new(recorder->logs);
    g_string_replace(folder, "'", "'\"'\"'", 0);
    g_autofree char *options = g_strdup_printf(
        "'-Xlog:jit+compilation=debug,nmethod+install=info:file=\"%s/%%p.hotspot\":timenanos:"
        "filecount=0' -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions "
        "-XX:+DumpPerfMapAtExit",
        folder->str);
    subject_extend_variable(recorder->subject, "JAVA_TOOL_OPTIONS", options);
}

static bool log_node(JitRecorder *recorder, GError **error)
{
    g_autofree char *preload = g_build_filename(recorder->folder, "preload.cjs", NULL);
    g_autoptr(GString) quoted = g_string_new(preload);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_autofree char *options = g_strdup_printf("--perf-prof --require \"%s\"", quoted->str);
    subject_extend_variable(recorder->subject, "NODE_OPTIONS", options);
    return file_write(preload, embedded_node_preload, EMBEDDED_SIZE(node_preload), error);
}

static bool switch_logs_on(JitRecorder *recorder, GError **error)
{
    Subject *subject = recorder->subject;
    switch (recorder->runtime->kind) {
    case RUNTIME_DOTNET:
        subject_set_variable(subject, "DOTNET_PerfMapEnabled", "2");
        subject_set_variable(subject, "DOTNET_PerfMapJitDumpPath", "%s", recorder->logs);
        /* With W^X, code is mapped from a file, and samples in it look like that file's. */
        subject_set_variable(subject, "DOTNET_EnableWriteXorExecute", "0");
        return true;
    case RUNTIME_HOTSPOT:
        log_hotspot(recorder);
        return true;
    case RUNTIME_PYPY:
        subject_set_variable(subject, "PYPYLOG", "jit-tracing,jit-backend-addr:%s/%%d.pypy",
                             recorder->logs);
        return true;
    case RUNTIME_JULIA:
        subject_set_variable(subject, "ENABLE_JITPROFILING", "1");
        subject_set_variable(subject, "JITDUMPDIR", "%s", recorder->logs);
        recorder->mender = mender_start(recorder->logs);
        return true;
    default:
        return log_node(recorder, error);
    }
}

/* PyPy stamps its log with the cycle counter on x86, and with the thread's CPU time elsewhere. */
static void read_clocks(TickScale *scale, int end)
{
    scale->ns[end] = g_get_monotonic_time() * 1000;
#ifdef __x86_64__
    scale->ticks[end] = __builtin_ia32_rdtsc();
#endif
}

JitRecorder *jit_recorder_new(const Runtime *runtime, const Subject *subject, GError **error)
{
    TempDir *folder = temp_dir_new(error);
    if (!folder)
        return NULL;
    g_autoptr(JitRecorder) recorder = g_new0(JitRecorder, 1);
    *recorder = (JitRecorder){runtime, subject_copy(subject), folder,
                              g_build_filename(folder, "logs", NULL)};
    read_clocks(&recorder->scale, 0);
    if (mkdir(recorder->logs, 0700) != 0) {
        error_set_errno(error, "cannot make %s", recorder->logs);
        return NULL;
    }
    return switch_logs_on(recorder, error) ? g_steal_pointer(&recorder) : NULL;
}

void jit_recorder_free(JitRecorder *recorder)
{
    if (!recorder)
        return;
    g_clear_pointer(&recorder->mender, mender_stop);
    jit_log_free(jit_recorder_collect(recorder)); /* HotSpot's maps lie outside the folder */
    subject_unref(recorder->subject);
    temp_dir_free(recorder->folder);
    g_free(recorder->logs);
    g_free(recorder);
}

Subject *jit_recorder_subject(const JitRecorder *recorder)
{
    return recorder->subject;
}

/* HotSpot writes its map to /tmp whatever TMPDIR says, where anyone else may have put a file. */
static void take_perf_map(JitLog *log, guint32 pid)
{
    g_autofree char *path = g_strdup_printf("/tmp/perf-%u.map", pid);
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid())
        return;
    g_autoptr(GBytes) file = file_read(path, JIT_LOG_LIMIT, NULL);
    if (file)
        perf_map_read(log, g_bytes_get_data(file, NULL), g_bytes_get_size(file), pid);
    unlink(path);
}

static void take_file(const JitRecorder *recorder, JitLog *log, const char *name)
{
    g_autofree char *path = g_build_filename(recorder->logs, name, NULL);
    g_autoptr(GBytes) file = file_read(path, JIT_LOG_LIMIT, NULL);
    unlink(path);
    if (!file) {
        log->cut_off = true;
        return;
    }
    size_t size;
    const char *text = g_bytes_get_data(file, &size);
    guint32 pid = g_ascii_strtoull(name, NULL, 10);
    if (g_str_has_suffix(name, ".hotspot")) {
        hotspot_log_read(log, text, size, pid);
        take_perf_map(log, pid);
    } else if (g_str_has_suffix(name, ".pypy")) {
        pypy_log_read(log, text, size, pid, &recorder->scale);
    } else if (g_str_has_suffix(name, ".dump") && !jitdump_read(log, file, NULL)) {
        log->cut_off = true;
    }
}

JitLog *jit_recorder_collect(JitRecorder *recorder)
{
    JitLog *log = jit_log_new();
    read_clocks(&recorder->scale, 1);
    g_autoptr(GPtrArray) names = tree_list(recorder->logs, NULL);
    for (guint i = 0; names && i < names->len; i++)
        take_file(recorder, log, names->pdata[i]);
    jit_log_drop_blanks(log);
    runtime_name_log(recorder->runtime, log);
    return log;
}
