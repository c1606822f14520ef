#include "build/inputs.h"

#include "build/disk.h"
#include "build/protocol.h"
#include "build/toolchain.h"
#include "build/wrappers.h"
#include "run/command.h"
#include <glob.h>

enum { MAX_FOLDER_ENTRIES = 5000 };

typedef struct {
    const BuildTraces *traces;
    GHashTable *seen, *inputs;
} Finder;

static void add_input(Finder *finder, const char *directory, const char *name)
{
    char *path = *name == '/' ? g_strdup(name) : g_build_filename(directory, name, NULL);
    if (!g_hash_table_add(finder->seen, path))
        return;
    g_autofree char *real = realpath(path, NULL);
    if (!real || path_within(real, finder->traces->folder) ||
        !g_file_test(real, G_FILE_TEST_IS_REGULAR) || path_within(real, "/proc"))
        return;
    /* By the name that was used, so that a link that is pointed elsewhere shows. */
    g_hash_table_add(finder->inputs,
                     g_strdup(path_within(path, finder->traces->folder) ? real : path));
}

static void end_word(GString *word, GPtrArray *words)
{
    if (word->len > 0 && word->str[word->len - 1] != ':')
        g_ptr_array_add(words, g_strdup(word->str));
    g_string_truncate(word, 0);
}

GPtrArray *rule_prerequisites(const char *rules)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) word = g_string_new("");
    for (const char *c = rules; *c; c++) {
        if ((*c == '\\' && (c[1] == ' ' || c[1] == '#')) || (*c == '$' && c[1] == '$'))
            g_string_append_c(word, *++c);
        else if (g_ascii_isspace(*c) || (*c == '\\' && c[1] == '\n'))
            end_word(word, words);
        else
            g_string_append_c(word, *c);
    }
    end_word(word, words);
    return words;
}

static void add_text(Finder *finder, const char *directory, const char *format, const char *text)
{
    if (g_str_equal(format, READS_MAKE_RULE)) {
        g_autoptr(GPtrArray) names = rule_prerequisites(text);
        for (guint i = 0; i < names->len; i++)
            add_input(finder, directory, names->pdata[i]);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++)
        add_input(finder, directory, *line);
}

static void add_output_of(Finder *finder, const char *program, const char *argument)
{
    g_autoptr(GString) output =
        command_output((char *[]){(char *)program, (char *)argument, NULL}, NULL, NULL);
    if (output)
        add_text(finder, "/", READS_MAKE_RULE, output->str);
}

/* Someone who works on a compiler rebuilds these, and may leave its driver as it was. The
 * system's own are only ever replaced together. */
static void add_compiler(Finder *finder, const CompileRecord *record)
{
    if (g_hash_table_contains(finder->seen, record->compiler))
        return;
    add_input(finder, "/", record->compiler);
    g_autofree char *real = realpath(record->compiler, NULL);
    if (!real || path_within(real, "/usr/bin") || path_within(real, "/usr/lib"))
        return;
    if (record->is_clang) {
        add_output_of(finder, "ldd", real);
        return;
    }
    add_output_of(finder, record->compiler, "-print-prog-name=cc1");
    add_output_of(finder, record->compiler, "-print-prog-name=cc1plus");
    add_output_of(finder, record->compiler, "-print-prog-name=lto1");
}

static void add_recorded(Finder *finder)
{
    g_autoptr(GPtrArray) compiles = wrappers_compiles(finder->traces->wrappers, NULL);
    for (guint i = 0; compiles && i < compiles->len; i++) {
        const CompileRecord *record = compiles->pdata[i];
        add_compiler(finder, record);
        for (char **source = record->sources; *source; source++)
            add_input(finder, record->directory, *source);
    }
    g_autoptr(GPtrArray) reads = journal_read(finder->traces->wrappers, WRAP_READS);
    for (guint i = 0; i < reads->len; i++) {
        GStrv read = reads->pdata[i];
        if (g_strv_length(read) == 3)
            add_text(finder, read[0], read[1], read[2]);
    }
}

/* Cargo's .d files list the sources of crates that lie outside the copy. */
static bool add_from_tree(const char *path, const char *relative G_GNUC_UNUSED,
                          const struct stat *status, void *data)
{
    Finder *finder = data;
    g_autofree char *rules = NULL;
    if (S_ISLNK(status->st_mode))
        add_input(finder, "/", path);
    else if (S_ISREG(status->st_mode) && g_str_has_suffix(path, ".d") &&
             g_file_get_contents(path, &rules, NULL, NULL))
        add_text(finder, finder->traces->tree, READS_MAKE_RULE, rules);
    return true;
}

/* What changed during the build is one of its outputs, such as a log. A folder's own stamp shows
 * files that come and go. */
static void add_if_older(Finder *finder, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 ||
        status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000 >=
            finder->traces->started_us)
        return;
    if (S_ISDIR(status.st_mode))
        g_hash_table_add(finder->inputs, g_strdup(path));
    else
        add_input(finder, "/", path);
}

static bool list_entry(const char *path, const char *relative G_GNUC_UNUSED,
                       const struct stat *status G_GNUC_UNUSED, void *data)
{
    GPtrArray *paths = data;
    if (paths->len > MAX_FOLDER_ENTRIES || g_str_has_suffix(path, "/.git"))
        return false;
    g_ptr_array_add(paths, g_strdup(path));
    return true;
}

/* A folder that is huge, or holds the cache, is a place such as /usr or $HOME, not an input. */
static void add_file_or_folder(Finder *finder, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real || path_within(finder->traces->folder, real))
        return;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup(path));
    disk_walk(real, list_entry, paths);
    for (guint i = 0; paths->len <= MAX_FOLDER_ENTRIES && i < paths->len; i++)
        add_if_older(finder, paths->pdata[i]);
}

static void add_named(Finder *finder, const char *word)
{
    if (*word != '/' && !g_str_has_prefix(word, "~/")) {
        g_autofree char *program = toolchain_find(finder->traces->environment, word);
        if (program)
            add_if_older(finder, program);
        return;
    }
    glob_t found = {0};
    if (glob(word, GLOB_TILDE | GLOB_BRACE | GLOB_NOCHECK, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_file_or_folder(finder, found.gl_pathv[i]);
    if (found.gl_pathc && found.gl_flags & GLOB_MAGCHAR) {
        g_autofree char *parent = g_path_get_dirname(found.gl_pathv[0]);
        add_if_older(finder, parent);
    }
    globfree(&found);
}

/* The build's $PWD is its copy, and $PATH leads to everything. */
static gboolean append_value(const GMatchInfo *match, GString *result, void *environment)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    bool is_known = !g_str_equal(name, "PWD") && !g_str_equal(name, "PATH");
    const char *value = is_known ? g_environ_getenv(environment, name) : NULL;
    g_string_append(result, value ? value : "$");
    return false;
}

static char *with_variables(const Finder *finder, const char *text)
{
    g_autoptr(GRegex) variable = g_regex_new("\\$\\{?(\\w+)\\}?", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(variable, text, -1, 0, 0, append_value, finder->traces->environment,
                                NULL);
}

static void add_named_in(Finder *finder, const char *commands)
{
    g_autofree char *expanded = with_variables(finder, commands);
    g_autoptr(GString) bare = g_string_new(expanded);
    g_string_replace(bare, "\"", "", 0);
    g_string_replace(bare, "'", "", 0);
    g_auto(GStrv) pieces = g_strsplit_set(bare->str, " \t\n;&|<>()`=,:", 0);
    g_auto(GStrv) words = NULL; /* for quoted paths with spaces */
    for (char **piece = pieces; *piece; piece++)
        add_named(finder, *piece);
    if (g_shell_parse_argv(expanded, NULL, &words, NULL))
        for (char **word = words; *word; word++)
            add_named(finder, *word);
}

GHashTable *inputs_of(const BuildTraces *traces)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Finder finder = {traces, seen, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    add_recorded(&finder);
    disk_walk(traces->tree, add_from_tree, &finder);
    add_named_in(&finder, traces->commands);
    return finder.inputs;
}
