#include "model/subject.h"

static GStrv split_words(const char *command, GError **error)
{
    GStrv words = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_shell_parse_argv(command, NULL, &words, &cause))
        g_set_error(error, WS_ERROR, WS_ERROR_USAGE, "cannot read the command '%s': %s", command,
                    cause->message);
    return words;
}

static bool names_shell(const Recipe *recipe)
{
    return recipe->shell && !g_str_equal(recipe->shell, "none");
}

GStrv recipe_shell_argv(const Recipe *recipe, const char *command, GError **error)
{
    bool own_shell = names_shell(recipe) && !g_str_equal(recipe->shell, "default");
    g_auto(GStrv) shell = split_words(own_shell ? recipe->shell : "/bin/sh", error);
    if (!shell)
        return NULL;
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    for (char **word = shell; *word; word++)
        g_strv_builder_add(argv, *word);
    g_strv_builder_add(argv, "-c");
    g_strv_builder_add(argv, command);
    return g_strv_builder_end(argv);
}

/* Operators, expansions and patterns outside quotes (POSIX, Shell Command Language, 2.2). */
static bool has_special_character(const char *command)
{
    char quote = 0;
    for (const char *c = command; *c; c++) {
        if (*c == '\\' && quote != '\'' && c[1])
            c++;
        else if (quote ? *c == quote : *c == '\'' || *c == '"')
            quote = quote ? 0 : *c;
        else if (quote != '\'' && strchr(quote ? "$`" : "$`|&;<>()*?[~\n", *c))
            return true;
    }
    return false;
}

/* An assignment, a reserved word, or a built-in that has no program of the same name. */
static bool starts_with_shell_word(const char *command)
{
    return g_regex_match_simple(
        "^\\s*([A-Za-z_]\\w*=|(!|\\{|:|\\.|#.*|cd|exit|exec|eval|export|set|"
        "unset|ulimit|umask|command|type|read|trap|wait|source)(\\s|$))",
        command, G_REGEX_RAW, 0);
}

bool recipes_need_shell(const GPtrArray *recipes)
{
    for (guint i = 0; i < recipes->len; i++) {
        const Recipe *recipe = recipes->pdata[i];
        const char *command = recipe_command(recipe);
        if (recipe->shell ? names_shell(recipe)
                          : has_special_character(command) || starts_with_shell_word(command))
            return true;
    }
    return false;
}

Subject *subject_new(const Recipe *recipe, const char *label, bool through_shell, GError **error)
{
    const char *command = recipe_command(recipe);
    if (!command[strspn(command, " \t\n")]) {
        g_set_error(error, WS_ERROR, WS_ERROR_USAGE, "the command of %s is empty", label);
        return NULL;
    }
    GStrv argv =
        through_shell ? recipe_shell_argv(recipe, command, error) : split_words(command, error);
    if (!argv)
        return NULL;
    Subject *subject = g_atomic_rc_box_new0(Subject);
    *subject = (Subject){.recipe = recipe_copy(recipe), .label = g_strdup(label), .argv = argv};
    return subject;
}

Subject *subject_copy(const Subject *subject)
{
    Subject *copy = g_atomic_rc_box_dup(sizeof *subject, (Subject *)subject);
    copy->recipe = recipe_copy(subject->recipe);
    copy->label = g_strdup(subject->label);
    copy->argv = g_strdupv(subject->argv);
    copy->directory = g_strdup(subject->directory);
    copy->commit = g_strdup(subject->commit);
    return copy;
}

Subject *subject_ref(Subject *subject)
{
    return g_atomic_rc_box_acquire(subject);
}

static void subject_clear(void *data)
{
    Subject *subject = data;
    recipe_free(subject->recipe);
    g_free(subject->label);
    g_strfreev(subject->argv);
    g_free(subject->directory);
    g_free(subject->commit);
}

void subject_unref(Subject *subject)
{
    if (subject)
        g_atomic_rc_box_release_full(subject, subject_clear);
}

bool subjects_differ_in_setup(const Subject *a, const Subject *b)
{
    return g_strcmp0(a->recipe->setup, b->recipe->setup) != 0 &&
           g_strcmp0(a->directory, b->directory) == 0;
}

GPtrArray *subjects_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)subject_unref);
}
