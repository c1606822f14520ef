#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/machines.h"
#include "cli/output.h"
#include "cli/policy.h"
#include "cli/provenance.h"
#include "cli/terminal.h"
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { STATUS_GATE_FAILED = 3 };

/* If one were closed, the next file that we open would take its place. */
static void open_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

/* GLib would end us with a trap and a core dump. */
static void end_without_memory(const char *domain, GLogLevelFlags level, const char *message,
                               void *data)
{
    if (!strstr(message, "failed to allocate")) {
        g_log_default_handler(domain, level, message, data);
        return;
    }
    fputs("whyslower: out of memory\n", stderr);
    _exit(WS_ERROR_FAILED);
}

static int report_error(const GError *error, const Command *command)
{
    if (error_is_interrupt(error))
        return WS_ERROR_INTERRUPTED;
    terminal_print_error(error->message);
    if (!g_error_matches(error, WS_ERROR, WS_ERROR_USAGE))
        return WS_ERROR_FAILED;
    fprintf(stderr, "See 'whyslower %s%s--help'.\n", command->name, *command->name ? " " : "");
    return WS_ERROR_USAGE;
}

static int print(const GString *text, const Command *command)
{
    g_autoptr(GError) error = NULL;
    return terminal_write(text, &error) ? 0 : report_error(error, command);
}

static int print_help(const Command *command)
{
    g_autoptr(GString) text = g_string_new(NULL);
    help_write(command, terminal_style("basic").width, text);
    return print(text, command);
}

static bool check_operands(const Invocation *invocation, GError **error)
{
    const Command *command = invocation->command;
    guint count = invocation->operand_count;
    if (count >= command->min_operands && count <= command->max_operands)
        return true;
    g_autofree char *usage = command_usage(command);
    if (count < command->min_operands)
        return fail_usage(error, "too few arguments for: %s", usage);
    return fail_usage(error, "unexpected argument '%s' for: %s",
                      invocation->operands[command->max_operands], usage);
}

static bool begin(Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    invocation->operands = arguments_operands(arguments);
    invocation->operand_count = g_strv_length(invocation->operands);
    invocation->seed = arguments_given(arguments, "seed")
                           ? (guint32)arguments_number(arguments, "seed")
                           : (guint32)g_random_int_range(1, G_MAXINT32);
    invocation->lab.rng = random_new(invocation->seed);
    return check_operands(invocation, error) &&
           policy_from_arguments(arguments, &invocation->lab.policy, error) &&
           output_begin(invocation, error);
}

static int run(Invocation *invocation)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GError) output_error = NULL;
    if (!begin(invocation, &error))
        return report_error(error, invocation->command);
    bool answered = invocation_on_each_machine(invocation, &error);
    provenance_record_recipe(invocation);
    /* With nothing to tell, an earlier export is worth more than an empty one. */
    bool has_news = answered || invocation->report->blocks->len > 0;
    int status = 0;
    if (has_news && !output_end(invocation, &output_error))
        status = report_error(output_error, invocation->command);
    if (!answered)
        status = report_error(error, invocation->command);
    if (interrupt_requested())
        return WS_ERROR_INTERRUPTED;
    return status || !gate_fails(invocation->arguments, invocation->report) ? status
                                                                            : STATUS_GATE_FAILED;
}

static int run_command(const Command *command, int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree const OptionGroup **groups = command_groups(command);
    g_autoptr(Arguments) arguments = arguments_parse(groups, argc, argv, &error);
    if (!arguments)
        return report_error(error, command);
    if (arguments_given(arguments, "help"))
        return print_help(command);
    g_autoptr(Report) report = report_new();
    Invocation invocation = {.command = command, .arguments = arguments, .report = report};
    int status = run(&invocation);
    sampler_free(invocation.lab.sampler);
    gsl_rng_free(invocation.lab.rng);
    return status;
}

/* For `whyslower pgo` without a known second word. Returns -1 if `words` start otherwise. */
static int list_family(char *const *words)
{
    g_autofree char *prefix = g_strconcat(words[0], " ", NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    g_string_printf(list, "The %scommands are:\n", prefix);
    if (help_list_commands(prefix, terminal_style("basic").width, list) == 0)
        return -1;
    if (g_strcmp0(words[1], "--help") == 0 || g_strcmp0(words[1], "-h") == 0)
        return print(list, commands_all()[0]);
    fputs(list->str, stderr);
    return WS_ERROR_USAGE;
}

/* Requests about whyslower itself. Returns -1 if `words` are none. */
static int describe_self(char *const *words)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    int name_words;
    if (g_str_equal(words[0], "help"))
        return print_help(command_find(words + 1, &name_words));
    if (g_str_equal(words[0], "--version") || g_str_equal(words[0], "-V"))
        g_string_append(text, "whyslower " WHYSLOWER_VERSION "\n");
    else if (g_str_equal(words[0], "--manual"))
        manual_write(text);
    else if (!g_str_equal(words[0], "--completions"))
        return list_family(words);
    else if (!completions_write(words[1], text, &error))
        return report_error(error, commands_all()[0]);
    return print(text, commands_all()[0]);
}

int main(int argc, char **argv)
{
    open_standard_descriptors();
    g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL, end_without_memory, NULL);
    interrupt_install();
    int name_words;
    const Command *command = command_find(argv + 1, &name_words);
    int status = name_words == 0 && argc > 1 ? describe_self(argv + 1) : -1;
    return status >= 0 ? status
                       : run_command(command, argc - 1 - name_words, argv + 1 + name_words);
}
