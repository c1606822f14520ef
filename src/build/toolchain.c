#include "build/toolchain.h"

#include "build/disk.h"

#define TOOL_NAME(names) "^([\\w.]+-){0,4}(" names ")(-[\\d.]+)?$"
#define COMPILERS "cc|c\\+\\+|gcc|g\\+\\+|gfortran|clang|clang\\+\\+"
#define OTHER_TOOLS "as|ar|ld|ld\\.\\w+|mold|g?make|cmake|meson|ninja|cargo|rustc|go|javac"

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
    return matches(&compiled, TOOL_NAME(COMPILERS), name);
}

static bool is_program(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

static GStrv path_folders(GStrv environment)
{
    const char *path = g_environ_getenv(environment, "PATH");
    return g_strsplit(path ? path : "/usr/local/bin:/usr/bin:/bin", ":", 0);
}

char *toolchain_find(GStrv environment, const char *name)
{
    g_auto(GStrv) folders = path_folders(environment);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);
        if (**folder == '/' && is_program(path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

GHashTable *toolchain_programs(GStrv environment)
{
    static GRegex *compiled;
    GHashTable *programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) folders = path_folders(environment);
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GDir) listing = **folder == '/' ? g_dir_open(*folder, 0, NULL) : NULL;
        for (const char *name; listing && (name = g_dir_read_name(listing));) {
            if (!matches(&compiled, TOOL_NAME(COMPILERS "|" OTHER_TOOLS), name))
                continue;
            g_autofree char *path = g_build_filename(*folder, name, NULL);
            if (!g_hash_table_contains(programs, name) && is_program(path))
                g_hash_table_insert(programs, g_strdup(name), g_steal_pointer(&path));
        }
    }
    return programs;
}

void digest_add(GChecksum *digest, const char *text)
{
    text = text ? text : "";
    g_checksum_update(digest, (const guchar *)text, strlen(text) + 1);
}

static void digest_file(GChecksum *digest, const char *path)
{
    g_autofree char *stamp = file_stamp_at(path);
    digest_add(digest, path);
    digest_add(digest, stamp);
}

/* These choose the Rust toolchain and its flags, behind programs that never change. */
static void digest_rust_settings(GChecksum *digest, GStrv environment)
{
    static const char *const files[][3] = {{"RUSTUP_HOME", ".rustup", "settings.toml"},
                                           {"RUSTUP_HOME", ".rustup", "update-hashes"},
                                           {"CARGO_HOME", ".cargo", "config.toml"},
                                           {"CARGO_HOME", ".cargo", "config"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        const char *home = g_environ_getenv(environment, files[i][0]);
        g_autofree char *path =
            home ? g_build_filename(home, files[i][2], NULL)
                 : g_build_filename(g_get_home_dir(), files[i][1], files[i][2], NULL);
        digest_file(digest, path);
    }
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

    g_autoptr(GHashTable) programs = toolchain_programs(environment);
    g_autoptr(GList) paths = g_list_sort(g_hash_table_get_values(programs), (GCompareFunc)strcmp);
    for (GList *path = paths; path; path = path->next)
        digest_file(digest, path->data);
    digest_rust_settings(digest, environment);
}
