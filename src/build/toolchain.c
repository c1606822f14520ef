#include "build/toolchain.h"

#include "base/processor.h"

#define COMPILER_NAME \
    "^([\\w.]+-){0,4}(cc|c\\+\\+|gcc|g\\+\\+|gfortran|clang|clang\\+\\+)(-[\\d.]+)?$"

/* A Makefile can read any variable, so all count but those known to describe only the terminal,
 * the login or the CI job. */
#define PASSING_VARIABLES                                                                         \
    "^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|TERM\\w*|\\w*COLOR\\w*|STY|WINDOW\\w*|\\w*DISPLAY|PS\\d|" \
    "TMPDIR|MAKELEVEL|MAKE_TERM\\w+|XAUTHORITY|GPG_TTY|INVOCATION_ID|JOURNAL_STREAM|HOSTNAME|"    \
    "(SSH|TMUX|XDG|DBUS|VTE|GNOME|KONSOLE|KITTY|ALACRITTY|WEZTERM|ITERM|VSCODE|WT|SUDO|SYSTEMD|"  \
    "GITHUB|ACTIONS|RUNNER|CI|BUILDKITE|WHYSLOWER|HYPERFINE)(_\\w*)?)="

static bool matches(GRegex **compiled, const char *pattern, const char *text)
{
    if (!*compiled)
        *compiled = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    return g_regex_match(*compiled, text, 0, NULL);
}

GStrv environment_with(char *const *changes)
{
    GStrv environment = g_get_environ();
    for (; changes && *changes; changes++) {
        g_auto(GStrv) parts = g_strsplit(*changes, "=", 2);
        if (parts[0])
            environment = parts[1] ? g_environ_setenv(environment, parts[0], parts[1], true)
                                   : g_environ_unsetenv(environment, parts[0]);
    }
    return environment;
}

bool is_compiler_name(const char *name)
{
    static GRegex *compiled;
    return matches(&compiled, COMPILER_NAME, name);
}

const char *environment_path(GStrv environment)
{
    const char *path = g_environ_getenv(environment, "PATH");
    return path ? path : "/usr/local/bin:/usr/bin:/bin";
}

GPtrArray *toolchain_compilers(GStrv environment)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) folders = g_strsplit(environment_path(environment), ":", 0);
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GDir) listing = **folder == '/' ? g_dir_open(*folder, 0, NULL) : NULL;
        for (const char *name; listing && (name = g_dir_read_name(listing));) {
            g_autofree char *path =
                is_compiler_name(name) ? g_build_filename(*folder, name, NULL) : NULL;
            if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
                g_ptr_array_add(names, g_strdup(name));
        }
    }
    return names;
}

void digest_add(GChecksum *digest, const char *text)
{
    text = text ? text : "";
    g_checksum_update(digest, (const guchar *)text, strlen(text) + 1);
}

void toolchain_digest(GChecksum *digest, GStrv environment)
{
    static GRegex *compiled;
    g_autoptr(GList) variables = NULL;
    for (char **variable = environment; *variable; variable++)
        if (!matches(&compiled, PASSING_VARIABLES, *variable))
            variables = g_list_insert_sorted(variables, *variable, (GCompareFunc)strcmp);
    for (GList *variable = variables; variable; variable = variable->next)
        digest_add(digest, variable->data);
    /* For -march=native, where several machines share a home folder. */
    g_autofree char *processor = processor_model();
    digest_add(digest, processor);
}
