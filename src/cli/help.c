#include "cli/help.h"

#include "cli/commands.h"
#include "report/screen.h"

enum { TERM_WIDTH = 30, WIDEST_HELP = 100 };

char *command_usage(const Command *command)
{
    const char *operands = command->operands ? command->operands : "";
    return g_strchomp(g_strdup_printf("whyslower %s%s[OPTIONS] %s", command->name,
                                      *command->name ? " " : "", operands));
}

char *option_usage(const Option *option)
{
    char letter[] = {'-', option->letter, ',', ' ', '\0'};
    return g_strchomp(g_strdup_printf("%s--%s %s", option->letter ? letter : "", option->name,
                                      option_arity(option) ? option->values : ""));
}

char *option_description(const Option *option)
{
    return option->fallback ? g_strdup_printf("%s (default: %s)", option->help, option->fallback)
                            : g_strdup(option->help);
}

static Screen help_screen(guint width, GString *out)
{
    return (Screen){out, {.width = MIN(width, WIDEST_HELP)}};
}

static void put_entry(Screen *screen, const char *term, const char *meaning)
{
    int indent = screen->style.width >= 2 * TERM_WIDTH ? TERM_WIDTH : 6;
    bool beside = (int)strlen(term) + 4 <= indent;
    if (!beside)
        g_string_append_printf(screen->out, "  %s\n", term);
    g_autofree char *lead = g_strdup_printf("  %-*s", indent - 2, beside ? term : "");
    screen_paragraph(screen, "", lead, meaning);
}

static void put_group(Screen *screen, const OptionGroup *group)
{
    g_string_append_printf(screen->out, "\n%s:\n", group->title);
    for (const Option *option = group->options; option->name; option++) {
        g_autofree char *usage = option_usage(option);
        g_autofree char *description = option_description(option);
        put_entry(screen, usage, description);
    }
}

guint help_list_commands(const char *prefix, guint width, GString *out)
{
    Screen screen = help_screen(width, out);
    guint count = 0;
    for (const Command *const *command = commands_all(); *command; command++) {
        if (*(*command)->name && g_str_has_prefix((*command)->name, prefix)) {
            put_entry(&screen, (*command)->name, (*command)->summary);
            count++;
        }
    }
    return count;
}

void help_write(const Command *command, guint width, GString *out)
{
    Screen screen = help_screen(width, out);
    g_autofree char *usage = command_usage(command);
    g_string_append_printf(out, "Usage: %s\n\n", usage);
    screen_paragraph(&screen, "", "",
                     command->description ? command->description : command->summary);
    if (command == commands_all()[0]) {
        g_string_append(out, "\nOther commands, each with a --help of its own:\n");
        help_list_commands("", width, out);
    }
    g_autofree const OptionGroup **groups = command_groups(command);
    for (const OptionGroup **group = groups; *group; group++)
        put_group(&screen, *group);
    if (command->examples) {
        g_string_append(out, "\nExamples:\n");
        screen.style.width = G_MAXINT;
        screen_paragraph(&screen, "", "  ", command->examples);
    }
}
