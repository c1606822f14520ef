#include "build/inputs.h"

#include "build/disk.h"
#include "build/protocol.h"
#include "build/toolchain.h"
#include "build/wrappers.h"
#include "run/command.h"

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

/* A file that changed during the build is one of its outputs, such as a log. */
static void add_named(Finder *finder, const char *word)
{
    const BuildTraces *traces = finder->traces;
    const char *value = *word == '$' ? g_environ_getenv(traces->environment, word + 1) : word;
    if (!value || !*value)
        return;
    g_autofree char *path = *value == '/' ? g_strdup(value)
                            : g_str_has_prefix(value, "~/")
                                ? g_build_filename(g_get_home_dir(), value + 1, NULL)
                                : toolchain_find(traces->environment, value);
    struct stat status;
    if (path && stat(path, &status) == 0 &&
        status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000 < traces->started_us)
        add_input(finder, "/", path);
}

static void add_named_in(Finder *finder, const char *commands)
{
    g_auto(GStrv) pieces = g_strsplit_set(commands, " \t\n;&|<>()'\"`=,:", 0);
    g_auto(GStrv) words = NULL; /* for quoted paths with spaces */
    for (char **piece = pieces; *piece; piece++)
        add_named(finder, *piece);
    if (g_shell_parse_argv(commands, NULL, &words, NULL))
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
