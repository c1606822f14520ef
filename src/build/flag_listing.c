#include "build/flag_listing.h"

#include "base/shell.h"
#include "build/toolchain.h"
#include "run/command.h"

static void flag_switch_free(void *data)
{
    FlagSwitch *flag = data;
    g_free(flag->on);
    g_free(flag->off);
    g_free(flag);
}

GPtrArray *flag_switches_new(void)
{
    return g_ptr_array_new_with_free_func(flag_switch_free);
}

void flag_switches_add(GPtrArray *switches, const char *on, const char *off)
{
    FlagSwitch *flag = g_new(FlagSwitch, 1);
    *flag = (FlagSwitch){g_strdup(on), g_strdup(off)};
    g_ptr_array_add(switches, flag);
}

static void append_word(GString *text, const char *word)
{
    g_autofree char *quoted = shell_quote(word);
    g_string_append_printf(text, "%s%s", text->len ? " " : "", quoted);
}

/* An option takes the words up to the next dash; these take even one that starts with a dash. */
static bool forwards_option(const char *word)
{
    return g_str_has_prefix(word, "-X") || g_str_equal(word, "-mllvm") ||
           g_str_equal(word, "-target-feature");
}

static GStrv group_options(char **words, const char *prefix)
{
    g_autoptr(GStrvBuilder) options = g_strv_builder_new();
    while (*words) {
        g_autoptr(GString) option = g_string_new(NULL);
        for (guint i = 0;
             *words && (!i || **words != '-' || (i == 1 && forwards_option(words[-1]))); i++) {
            if (prefix)
                append_word(option, prefix);
            append_word(option, *words++);
        }
        g_strv_builder_add(options, option->str);
    }
    return g_strv_builder_end(options);
}

static GStrv split_options(const char *flags, const char *prefix, GError **error)
{
    g_auto(GStrv) words = NULL;
    g_autoptr(GError) cause = NULL;
    if (g_shell_parse_argv(flags, NULL, &words, &cause))
        return group_options(words, prefix);
    if (cause->code == G_SHELL_ERROR_EMPTY_STRING)
        return g_new0(char *, 1);
    g_set_error(error, WS_ERROR, WS_ERROR_USAGE, "cannot read the flags '%s': %s", flags,
                cause->message);
    return NULL;
}

GStrv flags_split(const char *flags, GError **error)
{
    return split_options(flags, NULL, error);
}

char *flags_find_compiler(const char *command)
{
    g_auto(GStrv) words = g_strsplit_set(command, " \t\n=;&|()'\"", 0);
    for (char **word = words; *word; word++) {
        const char *slash = strrchr(*word, '/');
        if (**word != '-' && is_compiler_name(slash ? slash + 1 : *word))
            return g_strdup(*word);
    }
    return NULL;
}

/* Both outputs of `COMPILER FLAGS REQUEST`, untranslated. */
static char *ask(const char *compiler, const char *flags, const char *request, GError **error)
{
    g_autofree char *script = g_strdup_printf("%s %s %s 2>&1", compiler, flags, request);
    Launch launch = {.argv = (char *[]){"/bin/sh", "-c", script, NULL},
                     .env = (char *[]){"LC_ALL=C", NULL},
                     .output = OUTPUT_CAPTURE};
    g_auto(LaunchResult) result = {0};
    if (!command_try(&launch, &result, error))
        return NULL;
    if (result.observation.exit_code == 0)
        return g_strdup(result.output->str);
    g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "`%s %s` failed: %.*s", compiler, flags,
                (int)MIN(200, strcspn(result.output->str, "\n")), result.output->str);
    return NULL;
}

/* "-fx" and "-fno-x" into each other; likewise with -m. */
static char *negate(const char *option)
{
    bool negative = g_str_has_prefix(option + 2, "no-");
    return g_strdup_printf("%.2s%s%s", option, negative ? "" : "no-", option + (negative ? 5 : 2));
}

/* NULL where the listing shows no value that could be typed, such as "[default]" or an alias. */
static char *spell_gcc_option(const char *name, const char *value)
{
    if (g_str_has_suffix(name, "="))
        return *value == '[' || *value == '-' ? NULL : g_strconcat(name, value, NULL);
    if (g_str_equal(value, "[enabled]"))
        return g_strdup(name);
    return g_str_equal(value, "[disabled]") ? negate(name) : NULL;
}

/* Maps each option's name to its spelling with the value that it has. Lines look like
 * "  -fsplit-loops  [enabled]" or "  --param=inline-min-speedup=<0,100>  15". */
static GHashTable *gcc_listing(const char *compiler, const char *flags, GError **error)
{
    g_autofree char *text = ask(compiler, flags,
                                "-Q --help=optimizers --help=params --help=target --help=common "
                                "-fsyntax-only -x c /dev/null",
                                error);
    if (!text)
        return NULL;
    g_autoptr(GRegex) pattern =
        g_regex_new("^  ((?:-[fm]|--param=)[\\w.+-]+=?)\\S*[ \t]+([\\w\\[\\]:.,+-]+)$",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    GHashTable *options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        char *name = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);
        g_hash_table_insert(options, name, spell_gcc_option(name, value));
    }
    return options;
}

/* GCC lists some options that it then refuses, or ignores with a warning. */
static bool gcc_accepts(const char *compiler, const char *option)
{
    g_autofree char *complaint =
        option ? ask(compiler, option, "-fsyntax-only -x c /dev/null", NULL) : NULL;
    return complaint && !*complaint;
}

static GPtrArray *compare_gcc(const char *compiler, const char *before, const char *after,
                              GError **error)
{
    g_autoptr(GHashTable) old = gcc_listing(compiler, before, error);
    g_autoptr(GHashTable) new = old ? gcc_listing(compiler, after, error) : NULL;
    if (!new)
        return NULL;
    GPtrArray *switches = flag_switches_new();
    /* Sorted, which puts related options side by side, where a search drops them together. */
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(new), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        const char *on = g_hash_table_lookup(new, name->data);
        const char *off = g_hash_table_lookup(old, name->data);
        if (g_strcmp0(on, off) != 0 && gcc_accepts(compiler, on))
            flag_switches_add(switches, on, gcc_accepts(compiler, off) ? off : NULL);
    }
    return switches;
}

static GStrv clang_listing(const char *compiler, const char *flags, GError **error)
{
    g_autofree char *text = ask(compiler, flags, "-### -c -x c /dev/null", error);
    if (!text)
        return NULL;
    char *line = strstr(text, "\"-cc1\"");
    if (!line) {
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "`%s -###` shows no -cc1 command", compiler);
        return NULL;
    }
    line[strcspn(line, "\n")] = '\0';
    return split_options(line, "-Xclang", error);
}

static GPtrArray *compare_clang(const char *compiler, const char *before, const char *after,
                                GError **error)
{
    g_auto(GStrv) old = clang_listing(compiler, before, error);
    g_auto(GStrv) new = old ? clang_listing(compiler, after, error) : NULL;
    if (!new)
        return NULL;
    GPtrArray *switches = flag_switches_new();
    for (char **option = new; *option; option++)
        if (!g_strv_contains((const char *const *)old, *option) &&
            !g_str_has_prefix(*option, "-Xclang -O"))
            flag_switches_add(switches, *option, NULL);
    return switches;
}

GPtrArray *flag_listing_compare(const char *compiler, const char *before, const char *after,
                                GError **error)
{
    g_autofree char *version = ask(compiler, "--version", "", error);
    if (!version)
        return NULL;
    return strstr(version, "clang version") ? compare_clang(compiler, before, after, error)
                                            : compare_gcc(compiler, before, after, error);
}
