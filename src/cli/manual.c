/* The man page, in roff. */
#include "cli/commands.h"
#include "cli/help.h"

static const char closing_sections[] = ".SH EXIT STATUS\n"
                                       ".TP\n0\nAnswered, whatever the verdict.\n"
                                       ".TP\n1\nCould not be done.\n"
                                       ".TP\n2\nWrong usage.\n"
                                       ".TP\n3\nA verdict met \\-\\-fail\\-if.\n"
                                       ".TP\n130\nInterrupted, after reporting what was measured.\n"
                                       ".SH ENVIRONMENT\n"
                                       ".TP\nNO_COLOR\nTurns colour off.\n"
                                       ".TP\nCOLUMNS\nThe width of the report.\n"
                                       ".TP\nTMPDIR\nWhere temporary files go.\n"
                                       ".TP\nXDG_CACHE_HOME\nWhere builds are cached.\n"
                                       ".SH SEE ALSO\n"
                                       ".BR hyperfine (1),\n.BR perf (1)\n";

static void put_text(GString *out, const char *text)
{
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        if (c == text || c[-1] == '\n')
            g_string_append(out, *c == '\n' ? ".PP" : "\\&");
        if (strchr("\\-'`", *c))
            g_string_append(out, *c == '\\'  ? "\\e"
                                 : *c == '-' ? "\\-"
                                 : *c == '`' ? "\\(ga"
                                             : "\\(aq");
        else if ((guchar)*c >= 0x80)
            g_string_append_printf(out, "\\[u%04X]", g_utf8_get_char(c));
        else
            g_string_append_c(out, *c);
    }
    if (!g_str_has_suffix(out->str, "\n"))
        g_string_append_c(out, '\n');
}

static void put_options(GString *out, const OptionGroup *group)
{
    for (const Option *option = group->options; option->name; option++) {
        g_autofree char *usage = option_usage(option);
        g_autofree char *description = option_description(option);
        g_string_append(out, ".TP\n.B\n");
        put_text(out, usage);
        put_text(out, description);
    }
}

static guint count_users(const OptionGroup *group)
{
    guint users = 0;
    for (const Command *const *command = commands_all(); *command; command++) {
        g_autofree const OptionGroup **groups = command_groups(*command);
        for (const OptionGroup **own = groups; *own; own++)
            users += *own == group;
    }
    return users;
}

/* Groups that other commands have too are only named here, and added to `shared`. */
static void put_command(GString *out, const Command *command, GPtrArray *shared)
{
    g_autofree char *usage = command_usage(command);
    g_string_append(out, ".SS\n");
    put_text(out, usage);
    put_text(out, command->description ? command->description : command->summary);
    g_autoptr(GString) titles = g_string_new(NULL);
    g_autofree const OptionGroup **groups = command_groups(command);
    for (const OptionGroup **group = groups; *group; group++) {
        if (count_users(*group) == 1) {
            put_options(out, *group);
            continue;
        }
        g_string_append_printf(titles, "%s%s", titles->len ? ", " : "", (*group)->title);
        if (!g_ptr_array_find(shared, *group, NULL))
            g_ptr_array_add(shared, (void *)*group);
    }
    g_string_append_printf(out, ".PP\nShared options: %s.\n", titles->str);
    if (command->examples) {
        g_string_append(out, ".PP\n.RS 4\n.EX\n");
        put_text(out, command->examples);
        g_string_append(out, ".EE\n.RE\n");
    }
}

void manual_write(GString *out)
{
    g_string_append(out, ".TH WHYSLOWER 1 \"\" \"whyslower " WHYSLOWER_VERSION "\"\n"
                         ".SH NAME\nwhyslower \\- tell whether a program got slower, and why\n"
                         ".SH SYNOPSIS\n.nf\n");
    for (const Command *const *command = commands_all(); *command; command++) {
        g_autofree char *usage = command_usage(*command);
        put_text(out, usage);
    }
    g_string_append(out,
                    "whyslower \\-\\-version | \\-\\-manual | \\-\\-completions bash|zsh|fish\n"
                    ".fi\n.SH COMMANDS\n");
    g_autoptr(GPtrArray) shared = g_ptr_array_new();
    for (const Command *const *command = commands_all(); *command; command++)
        put_command(out, *command, shared);
    g_string_append(out, ".SH SHARED OPTIONS\n");
    for (guint i = 0; i < shared->len; i++) {
        const OptionGroup *group = shared->pdata[i];
        g_string_append_printf(out, ".SS %s\n", group->title);
        put_options(out, group);
    }
    g_string_append(out, closing_sections);
}
