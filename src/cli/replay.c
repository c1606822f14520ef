/* A bundle's recipe is a stranger's text. It runs only as shown, and only after a yes. */
#include "base/interrupt.h"
#include "base/progress.h"
#include "cli/bundles.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/provenance.h"
#include "cli/terminal.h"
#include "explain/bundle.h"
#include "store/anonymise.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

/* Control characters and marks of direction could make a command look like another. */
static bool shows_truly(const char *text)
{
    if (!g_utf8_validate(text, -1, NULL))
        return false;
    for (; *text; text = g_utf8_next_char(text))
        if (!g_unichar_isprint(g_utf8_get_char(text)) && *text != '\n' && *text != '\t')
            return false;
    return true;
}

static bool add_words(GPtrArray *words, json_object *array, GError **error)
{
    for (size_t i = 0; i < json_length(array); i++) {
        json_object *word = json_at(array, i);
        if (!json_object_is_type(word, json_type_string) ||
            !shows_truly(json_object_get_string(word)))
            return fail(error, "it holds characters that cannot be shown");
        g_ptr_array_add(words, g_strdup(json_object_get_string(word)));
    }
    return true;
}

static const Command *measuring_command(const char *name)
{
    static const char *const names[] = {"",        "compare", "warmup", "bisect",
                                        "factors", "suite",   "doctor", NULL};
    for (const Command *const *command = commands_all(); g_strv_contains(names, name) && *command;
         command++)
        if (g_str_equal((*command)->name, name))
            return *command;
    return NULL;
}

/* Only the command's own options may appear: no exports, and no other machines. */
static bool check_options(const Command *command, const GPtrArray *words, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Arguments) parsed =
        arguments_parse(command->groups, (int)words->len,
                        words->len ? (char **)words->pdata : (char *[]){NULL}, &problem);
    if (!parsed)
        return fail(error, "%s", problem->message);
    if (*arguments_operands(parsed) ||
        g_ptr_array_find_with_equal_func((GPtrArray *)words, "--", g_str_equal, NULL))
        return fail(error, "it has other words among its options");
    for (const OptionGroup *const *group = command->groups; *group; group++)
        for (const Option *option = (*group)->options; option->name; option++)
            if (arguments_given(parsed, option->name) && !option_is_replayable(option->name))
                return fail(error, "it holds --%s", option->name);
    return true;
}

/* The user's own choice of exports, variables and machines goes along. */
static void add_own_options(GPtrArray *words, const Arguments *arguments, const Option *options)
{
    for (const Option *option = options; option->name; option++)
        for (char **value = arguments_list(arguments, option->name); *value; value++)
            g_ptr_array_add(words, option_arity(option)
                                       ? g_strdup_printf("--%s=%s", option->name, *value)
                                       : g_strconcat("--", option->name, NULL));
}

static bool build_words(const Invocation *invocation, json_object *recipe, GPtrArray *words,
                        GError **error)
{
    static const Option passed_on[] = {{"env", .type = OPTION_TEXT, .values = "NAME=VALUE"}, {0}};
    const Command *command = measuring_command(json_get_text(recipe, "command"));
    if (!command)
        return fail(error, "it is not for a command that measures");
    if (!add_words(words, json_get(recipe, "options"), error) ||
        !check_options(command, words, error))
        return false;
    if (*command->name)
        g_ptr_array_insert(words, 0, g_strdup(command->name));

    g_ptr_array_insert(words, 0, g_strdup("whyslower"));
    add_own_options(words, invocation->arguments, output_options.options);
    add_own_options(words, invocation->arguments, passed_on);
    g_ptr_array_add(words, g_strdup("--"));
    return add_words(words, json_get(recipe, "operands"), error);
}

static bool ask(GError **error)
{
    if (!isatty(STDIN_FILENO))
        return fail(error, "nothing was run; add --yes to run these commands without being asked");
    fputs("Type yes to run them: ", stderr);
    char answer[16] = "";
    struct pollfd waits[] = {{STDIN_FILENO, POLLIN}, {interrupt_fd(), POLLIN}};
    while (poll(waits, 2, -1) < 0 && !interrupt_requested())
        continue;
    if (!interrupt_check(error))
        return false;
    return (fgets(answer, sizeof answer, stdin) &&
            g_ascii_strcasecmp(g_strstrip(answer), "yes") == 0) ||
           fail(error, "nothing was run");
}

static void show_commands(json_object *document, const char *line)
{
    progress_clear();
    fprintf(stderr, "The bundle asks to run this here, with your rights:\n\n  %s\n\n", line);
    json_object *variables = json_get(json_get(document, "recipe"), "variables");
    for (size_t i = 0; i < json_length(variables); i++) {
        const char *name = json_object_get_string(json_at(variables, i));
        if (name && shows_truly(name))
            fprintf(stderr, "The sender also set %s; give your value with --env.\n", name);
    }
}

bool replay_bundle(Invocation *invocation, GError **error)
{
    const char *path = invocation->operands[0];
    g_autoptr(json_object) document = saved_result_load(path, error);
    if (!document)
        return false;
    g_autofree char *line = recipe_command_line(document);
    if (!line)
        return fail(
            error, "%s holds no recipe; it measured nothing, or was made with --no-commands", path);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    if (!build_words(invocation, json_get(document, "recipe"), words, error)) {
        g_prefix_error(error, "the recipe in %s is refused: ", path);
        return false;
    }
    if (strstr(line, HIDDEN_FOLDER))
        return fail(error,
                    "the recipe names the sender's folders, which a bundle leaves out. Run it "
                    "with your own:\n\n  %s",
                    line);
    show_commands(document, line);
    if (!arguments_given(invocation->arguments, "yes") && !ask(error))
        return false;
    g_ptr_array_add(words, NULL);
    terminal_restore_standard_output();
    execv("/proc/self/exe", (char **)words->pdata);
    return fail_errno(error, "cannot start whyslower again");
}
