/* Completion scripts. Each finds the command from the first words, then offers its options. */
#include "cli/commands.h"
#include "cli/help.h"

typedef void OptionWriter(GString *out, const Command *command, const Option *option);

static void put_options(GString *out, const Command *command, OptionWriter *put)
{
    g_autofree const OptionGroup **groups = command_groups(command);
    for (const OptionGroup **group = groups; *group; group++)
        for (const Option *option = (*group)->options; option->name; option++)
            put(out, command, option);
}

/* The words that can follow `before` ("" or "pgo ") in a command's name. */
static char *next_words(const char *before)
{
    GString *words = g_string_new(" ");
    for (const Command *const *command = commands_all(); *command; command++) {
        if (!*(*command)->name || !g_str_has_prefix((*command)->name, before))
            continue;
        const char *rest = (*command)->name + strlen(before);
        g_autofree char *word = g_strdup_printf(" %.*s ", (int)strcspn(rest, " "), rest);
        if (!strstr(words->str, word))
            g_string_append(words, word + 1);
    }
    return g_strstrip(g_string_free(words, false));
}

/* Writes `open` FIRST `middle` SECOND WORDS `close` for each name of two words. */
static void put_second_words(GString *out, const char *open, const char *middle, const char *close)
{
    g_autofree char *all = next_words("");
    g_auto(GStrv) firsts = g_strsplit(all, " ", -1);
    for (char **first = firsts; *first; first++) {
        g_autofree char *before = g_strconcat(*first, " ", NULL);
        g_autofree char *seconds = next_words(before);
        if (*seconds)
            g_string_append_printf(out, "%s%s%s%s%s\n", open, *first, middle, seconds, close);
    }
}

/* The branches of a `case` over the first words, for bash and zsh. The bare command is last. */
static void put_option_cases(GString *out, OptionWriter *put)
{
    const Command *const *commands = commands_all();
    for (size_t i = 1; commands[i - 1]; i++) {
        const Command *command = commands[i] ? commands[i] : commands[0];
        g_string_append_printf(out, "    '%s%s'*) options=(", command->name,
                               *command->name ? " " : "");
        put_options(out, command, put);
        g_string_append(out, " ) ;;\n");
    }
    g_string_append(out, "    esac\n");
}

static void put_bash_option(GString *out, G_GNUC_UNUSED const Command *command,
                            const Option *option)
{
    g_string_append_printf(out, " --%s", option->name);
}

static void write_bash(GString *out)
{
    g_autofree char *firsts = next_words("");
    g_string_append(out, "_whyslower() {\n    local word=${COMP_WORDS[COMP_CWORD]} options names=\n"
                         "    case \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n");
    put_option_cases(out, put_bash_option);
    g_string_append_printf(
        out, "    case \"$COMP_CWORD ${COMP_WORDS[1]}\" in\n    1*) names='%s' ;;\n", firsts);
    put_second_words(out, "    '2 ", "') names='", "' ;;");
    g_string_append(out, "    esac\n    [[ $word != -* ]] || names=${options[*]}\n"
                         "    mapfile -t COMPREPLY < <(compgen -W \"$names\" -- \"$word\")\n}\n"
                         "complete -o default -F _whyslower whyslower\n");
}

/* The first sentence, without the characters that zsh and fish give a meaning. */
static char *short_help(const Option *option)
{
    const char *end = strstr(option->help, ". ");
    return g_strdelimit(
        g_strndup(option->help, end ? (size_t)(end - option->help) : strlen(option->help)),
        "'[]\\`", ' ');
}

static char *choice_words(const Option *option)
{
    return g_strdelimit(g_strdup(option->choices ? option->choices : ""), "|", ' ');
}

static void put_zsh_option(GString *out, G_GNUC_UNUSED const Command *command, const Option *option)
{
    g_autofree char *help = short_help(option);
    g_autofree char *choices = choice_words(option);
    g_string_append_printf(out, "\n        '%s--%s[%s]", option->repeats ? "*" : "", option->name,
                           help);
    for (guint i = 0; i < option_arity(option); i++) {
        if (*choices)
            g_string_append_printf(out, ":value:(%s)", choices);
        else
            g_string_append(out, option->type == OPTION_PATH ? ":file:_files" : ":value: ");
    }
    g_string_append_c(out, '\'');
}

static void write_zsh(GString *out)
{
    g_autofree char *firsts = next_words("");
    g_string_append(
        out, "#compdef whyslower\n    local -a options\n    case \"${words[2,CURRENT-1]} \" in\n");
    put_option_cases(out, put_zsh_option);
    g_string_append_printf(out, "    case \"$CURRENT ${words[2]}\" in\n    '2 '*) compadd %s ;;\n",
                           firsts);
    put_second_words(out, "    '3 ", "') compadd ", "; return ;;");
    g_string_append(out, "    esac\n    _arguments $options '*:file:_files'\n");
}

static void put_fish_option(GString *out, const Command *command, const Option *option)
{
    g_autofree char *help = short_help(option);
    g_autofree char *choices = choice_words(option);
    g_autofree char *firsts = next_words("");
    g_string_append(out, "complete -c whyslower -n '");
    if (*command->name)
        g_string_append_printf(out, "__whyslower_is %s", command->name);
    else
        g_string_append_printf(out, "not __fish_seen_subcommand_from %s", firsts);
    g_string_append_printf(out, "' -l %s -d '%s'", option->name, help);
    if (option->letter)
        g_string_append_printf(out, " -s %c", option->letter);
    if (option_arity(option))
        g_string_append_printf(out, " %s -a '%s'", option->type == OPTION_PATH ? "-r" : "-x",
                               choices);
    g_string_append_c(out, '\n');
}

static void write_fish(GString *out)
{
    g_autofree char *firsts = next_words("");
    g_string_append_printf(
        out,
        "function __whyslower_is\n    set -l words (commandline -opc)\n"
        "    string match -q -- \"$argv *\" \"$words[2..] \"\nend\n"
        "complete -c whyslower -n 'test (count (commandline -opc)) = 1' -a '%s'\n",
        firsts);
    put_second_words(out, "complete -c whyslower -f -n '__whyslower_is ",
                     "; and test (count (commandline -opc)) = 2' -a '", "'");
    for (const Command *const *command = commands_all(); *command; command++)
        put_options(out, *command, put_fish_option);
}

bool completions_write(const char *shell, GString *out, GError **error)
{
    if (g_strcmp0(shell, "bash") == 0)
        write_bash(out);
    else if (g_strcmp0(shell, "zsh") == 0)
        write_zsh(out);
    else if (g_strcmp0(shell, "fish") == 0)
        write_fish(out);
    else
        return fail_usage(error, "--completions takes bash, zsh or fish");
    return true;
}
