#include "build/wrappers.h"

#include "base/embedded.h"
#include "base/progress.h"
#include "build/disk.h"
#include "build/protocol.h"
#include "build/toolchain.h"
#include "run/launcher.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

EMBEDDED_DECLARE(shim);

G_DEFINE_QUARK(whyslower_build, build_error)

enum { TAIL_LINES = 20, TAIL_BYTES = 4096, PROGRESS_MS = 200 };

static bool write_in(const char *folder, const char *name, const char *data, size_t size, int mode,
                     GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    unlink(path);
    return g_file_set_contents_full(path, data, size, G_FILE_SET_CONTENTS_NONE, mode, error);
}

static bool write_flags(const char *folder, const char *name, char *const *flags, GError **error)
{
    g_autoptr(GString) list = g_string_new("");
    for (; flags && *flags; flags++)
        g_string_append_len(list, *flags, strlen(*flags) + 1);
    return write_in(folder, name, list->str, list->len, 0600, error);
}

static bool make_in(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return disk_make_folder(path, error);
}

static bool add_stand_in(const char *folder, const char *group, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, group, name, NULL);
    return make_in(folder, group, error) &&
           (symlink("../" WRAP_SHIM, path) == 0 || errno == EEXIST ||
            fail_errno(error, "cannot make %s", path));
}

static bool add_compilers(const char *folder, GStrv environment, GError **error)
{
    g_autoptr(GPtrArray) names = toolchain_compilers(environment);
    for (guint i = 0; i < names->len; i++)
        if (!add_stand_in(folder, WRAP_COMPILERS, names->pdata[i], error))
            return false;
    return true;
}

static bool add_linkers(const char *folder, GError **error)
{
    static const char *const names[] = {"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (!add_stand_in(folder, WRAP_LINKERS, names[i], error))
            return false;
    return add_stand_in(folder, WRAP_LTO, "lto-wrapper", error) &&
           make_in(folder, WRAP_LINKS, error);
}

/* Points a variable such as CC, if it holds a compiler's full path, at a stand-in. */
static bool divert_variable(const char *folder, GStrv environment, const char *variable,
                            GPtrArray *changes, GError **error)
{
    const char *value = g_environ_getenv(environment, variable);
    if (!value || *value != '/')
        return true;
    size_t length = strcspn(value, " \t");
    g_autofree char *compiler = g_strndup(value, length);
    const char *name = strrchr(compiler, '/') + 1;
    if (!is_compiler_name(name))
        return true;
    g_autofree char *note = g_strdup_printf("%s/%s" WRAP_REAL_SUFFIX, variable, name);
    g_ptr_array_add(changes, g_strdup_printf("%s=%s/%s/%s%s", variable, folder, variable, name,
                                             value + length));
    return add_stand_in(folder, variable, name, error) &&
           write_in(folder, note, compiler, length, 0600, error);
}

/* Fills the folder, and adds the changes to the environment that make the build use it. */
static bool install(const WrappedBuild *build, GPtrArray *changes, GError **error)
{
    const char *folder = build->folder;
    g_auto(GStrv) environment = environment_with(build->env);
    for (char *const *change = build->env; change && *change; change++)
        g_ptr_array_add(changes, g_strdup(*change));
    g_ptr_array_add(changes, g_strdup_printf("PATH=%s/" WRAP_COMPILERS ":%s", folder,
                                             environment_path(environment)));
    g_ptr_array_add(changes, g_strdup_printf("TMPDIR=%s/" WRAP_TEMPORARY, folder));
    g_ptr_array_add(changes, g_strdup_printf("WHYSLOWER_WRAP=%s/" WRAP_SHIM, folder));
    /* A compiler cache in front of the shim would know neither the compiler nor our flags. */
    g_ptr_array_add(changes, g_strdup("CCACHE_DISABLE=1"));
    g_ptr_array_add(changes, g_strdup("SCCACHE_RECACHE=1"));
    return make_in(folder, WRAP_TEMPORARY, error) &&
           write_in(folder, WRAP_SHIM, embedded_shim, EMBEDDED_SIZE(shim), 0700, error) &&
           write_flags(folder, WRAP_GCC_FLAGS, build->gcc_flags, error) &&
           write_flags(folder, WRAP_CLANG_FLAGS, build->clang_flags, error) &&
           add_compilers(folder, environment, error) &&
           (!build->keep_links || add_linkers(folder, error)) &&
           divert_variable(folder, environment, "CC", changes, error) &&
           divert_variable(folder, environment, "CXX", changes, error) &&
           divert_variable(folder, environment, "FC", changes, error);
}

static char *log_tail(const char *path, guint lines)
{
    char text[TAIL_BYTES];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return g_strdup("");
    ssize_t size = pread(fd, text, sizeof text, MAX(lseek(fd, 0, SEEK_END) - TAIL_BYTES, 0));
    close(fd);
    g_autofree char *valid = g_strchomp(g_utf8_make_valid(text, MAX(size, 0)));
    const char *start = valid + strlen(valid);
    while (start > valid && (start[-1] != '\n' || --lines > 0))
        start--;
    return g_strdup(start);
}

static void show_progress(const WrappedBuild *build, gint64 started_us)
{
    if (!progress_due())
        return;
    g_autofree char *line = g_strdelimit(log_tail(build->log, 1), "\r\t\b\033", ' ');
    progress_show("%s, %.0f s\n%s", build->title, (g_get_monotonic_time() - started_us) / 1e6,
                  line);
}

static bool run_logged(const WrappedBuild *build, char *const *env, LaunchResult *result,
                       GError **error)
{
    g_autofree char *shim = g_build_filename(build->folder, WRAP_SHIM, NULL);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    if (build->watched_folder)
        g_strv_builder_add_many(words, shim, SHIM_WATCH, build->watched_folder, NULL);
    g_strv_builder_addv(words, (const char **)build->argv);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    Launch launch = {.argv = argv,
                     .env = env,
                     .directory = build->directory,
                     .output = OUTPUT_LOG,
                     .output_path = build->log,
                     .held = true};
    g_autoptr(Launcher) launcher = launcher_open(error);
    pid_t pid;
    if (!launcher || !launcher_start(launcher, &launch, &pid, error) ||
        !launcher_release(launcher, error))
        return false;
    for (gint64 started_us = g_get_monotonic_time(); !launcher_ended(launcher);) {
        show_progress(build, started_us);
        poll(&(struct pollfd){.fd = launcher_fd(launcher), .events = POLLIN}, 1, PROGRESS_MS);
    }
    progress_clear();
    return launcher_finish(launcher, result, error);
}

/* A full disk must not pass for a revision that does not build. */
static bool refuse_failure(const WrappedBuild *build, int status, GError **error)
{
    g_autofree char *tail = log_tail(build->log, TAIL_LINES);
    g_autoptr(GString) indented = g_string_new(tail);
    g_string_replace(indented, "\n", "\n    ", 0);
    bool has_room = disk_has_room(build->folder) && !strstr(tail, g_strerror(ENOSPC));
    g_set_error(error, has_room ? BUILD_ERROR : WS_ERROR, WS_ERROR_FAILED,
                "%s failed with status %d%s%s%s\nThe whole log is in %s", build->title, status,
                has_room ? "" : " on a full disk",
                *tail ? ". From its log:\n    " : " and no output.", indented->str, build->log);
    return false;
}

bool wrappers_run(const WrappedBuild *build, GError **error)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new_with_free_func(g_free);
    if (!install(build, changes, error))
        return false;
    g_ptr_array_add(changes, NULL);
    g_auto(LaunchResult) result = {0};
    bool ok = run_logged(build, (char **)changes->pdata, &result, error);
    if (ok && result.observation.exit_code != 0)
        ok = refuse_failure(build, result.observation.exit_code, error);
    /* Build files may remember the stand-ins, which from now on just run the compilers. */
    disk_remove(build->folder, WRAP_GCC_FLAGS);
    disk_remove(build->folder, WRAP_CLANG_FLAGS);
    disk_remove(build->folder, WRAP_TEMPORARY);
    return ok;
}

static void compile_record_free(void *data)
{
    CompileRecord *record = data;
    g_free(record->directory);
    g_free(record->compiler);
    g_strfreev(record->arguments);
    g_strfreev(record->sources);
    g_free(record->output);
    g_free(record);
}

static CompileRecord *compile_record_new(GStrv list)
{
    CompileRecord *record = g_new(CompileRecord, 1);
    g_autoptr(GStrvBuilder) sources = g_strv_builder_new();
    const char *output = NULL;
    for (char **word = list + 3; *word; word++) {
        if (g_str_equal(*word, "-o") && word[1])
            output = *++word;
        else if (g_str_has_prefix(*word, "-o"))
            output = *word + 2;
        else if (is_source_name(*word))
            g_strv_builder_add(sources, *word);
    }
    *record = (CompileRecord){.directory = g_strdup(list[0]),
                              .compiler = g_strdup(list[1]),
                              .is_clang = g_str_equal(list[2], "clang"),
                              .arguments = g_strdupv(list + 3),
                              .sources = g_strv_builder_end(sources),
                              .output = g_strdup(output)};
    return record;
}

GPtrArray *wrappers_compiles(const char *folder, GError **error)
{
    if (!disk_has(folder, WRAP_SHIM)) {
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "%s holds no record of a build", folder);
        return NULL;
    }
    g_autoptr(GPtrArray) lists = journal_read(folder, WRAP_COMPILES);
    GPtrArray *records = g_ptr_array_new_with_free_func(compile_record_free);
    for (guint i = 0; i < lists->len; i++)
        if (g_strv_length(lists->pdata[i]) > 3)
            g_ptr_array_add(records, compile_record_new(lists->pdata[i]));
    return records;
}
