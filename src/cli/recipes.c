/* From the run and build options to Recipes. */
#include "cli/command.h"

#include <sys/stat.h>

const OptionGroup run_options = {
    "Running",
    (const Option[]){
        {"setup", 's', OPTION_TEXT, "CMD", "Run once for each side, before its runs"},
        {"prepare", 'p', OPTION_TEXT, "CMD",
         "Run before each run. Give it once, or once for each side", .repeats = true},
        {"conclude", 'C', OPTION_TEXT, "CMD",
         "Run after each run. Give it once, or once for each side", .repeats = true},
        {"cleanup", 'c', OPTION_TEXT, "CMD", "Run once for each side, after its runs"},
        {"command-name", 'n', OPTION_TEXT, "NAME", "A name for the next side", .repeats = true},
        {"ignore-failure", 'i', OPTION_FLAG, NULL,
         "Count runs that exit with a status other than 0"},
        {"shell", 'S', OPTION_TEXT, "SHELL",
         "Run commands through this shell, or 'none'. By default /bin/sh is used, for all sides "
         "alike, only if one has shell syntax"},
        {"no-shell", 'N', OPTION_FLAG, NULL, "The same as --shell none"},
        {"env", 0, OPTION_TEXT, "NAME=VALUE", "Set a variable for the commands", .repeats = true},
        {"input", 0, OPTION_PATH, "FILE", "Standard input for each run, or 'null'"},
        {"output", 0, OPTION_PATH, "WHERE",
         "Where standard output goes: null, pipe, inherit or a file", "null", .repeats = true},
        {"show-output", 0, OPTION_FLAG, NULL, "Show what the commands print"},
        {"timeout", 0, OPTION_NUMBER, "SECONDS", "Give up if one run takes longer", NULL, 0.001,
         1e7},
        {0},
    },
};

const OptionGroup build_options = {
    "Building",
    (const Option[]){
        {"build", 0, OPTION_TEXT, "CMD",
         "Take sides as git revisions or directories, and build a private copy of each"},
        {"run", 0, OPTION_TEXT, "CMD", "What to time in each built copy"},
        {"train", 0, OPTION_TEXT, "CMD",
         "Build twice, with profile-guided optimisation, and run this in between"},
        {0},
    },
};

static bool check_counts(const Arguments *arguments, guint sides, GError **error)
{
    static const char *const per_side[] = {"prepare", "conclude", "output"};
    for (size_t i = 0; i < G_N_ELEMENTS(per_side); i++) {
        guint count = g_strv_length(arguments_list(arguments, per_side[i]));
        if (count > 1 && sides % count != 0)
            return fail_usage(error,
                              "--%s is given %u times for %u sides; give it once, or once for each",
                              per_side[i], count, sides);
    }
    guint names = g_strv_length(arguments_list(arguments, "command-name"));
    return names <= sides || fail_usage(error, "there are %u names for %u sides", names, sides);
}

/* The first run would drain it, and every timed one would get nothing. */
static bool check_input(const char *path, GError **error)
{
    struct stat status;
    if (!path || stat(path, &status) != 0 ||
        !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return true;
    return fail(error, "--input %s is a pipe, which only one run could read; save it to a file",
                path);
}

static bool check_options(const Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    for (char **setting = arguments_list(arguments, "env"); *setting; setting++)
        if (**setting == '=' || !strchr(*setting, '='))
            return fail_usage(error, "--env takes NAME=VALUE, not '%s'", *setting);
    if (arguments_given(arguments, "no-shell") && arguments_given(arguments, "shell"))
        return fail_usage(error, "-N and --shell contradict each other");
    if (arguments_given(arguments, "show-output") && arguments_given(arguments, "output"))
        return fail_usage(error, "--show-output and --output contradict each other");
    if (arguments_given(arguments, "build") && !arguments_given(arguments, "run") &&
        !invocation->command->run_optional)
        return fail_usage(error, "--build needs --run, the command to time in each built copy");
    if (arguments_given(arguments, "train") && !arguments_given(arguments, "build"))
        return fail_usage(error, "--train needs --build");
    return check_input(arguments_text(arguments, "input"), error);
}

static char *value_for_side(const Arguments *arguments, const char *option, guint side)
{
    char **values = arguments_list(arguments, option);
    return *values ? g_strdup(values[side % g_strv_length(values)]) : NULL;
}

/* With a name for each operand, parameters repeat the names along with the operands. */
static char *name_for_side(const Invocation *invocation, guint side)
{
    guint names = g_strv_length(arguments_list(invocation->arguments, "command-name"));
    bool named = side < names || names == invocation->operand_count;
    return named ? value_for_side(invocation->arguments, "command-name", side) : NULL;
}

static Recipe *recipe_for_side(const Invocation *invocation, const char *text, guint side)
{
    const Arguments *arguments = invocation->arguments;
    Recipe *recipe = recipe_new(text);
    recipe->name = name_for_side(invocation, side);
    recipe->build = value_for_side(arguments, "build", side);
    recipe->run = value_for_side(arguments, "run", side);
    recipe->train = value_for_side(arguments, "train", side);
    recipe->setup = value_for_side(arguments, "setup", side);
    recipe->cleanup = value_for_side(arguments, "cleanup", side);
    recipe->prepare = value_for_side(arguments, "prepare", side);
    recipe->conclude = value_for_side(arguments, "conclude", side);
    recipe->shell = arguments_given(arguments, "no-shell")
                        ? g_strdup("none")
                        : value_for_side(arguments, "shell", side);
    if (g_strcmp0(arguments_text(arguments, "input"), "null") != 0)
        recipe->input = value_for_side(arguments, "input", side);
    recipe->output = arguments_given(arguments, "show-output")
                         ? g_strdup("inherit")
                         : value_for_side(arguments, "output", side);
    recipe->env = g_strdupv(arguments_list(arguments, "env"));
    recipe->ignore_failure = arguments_given(arguments, "ignore-failure");
    recipe->timeout_s = arguments_number(arguments, "timeout");
    return recipe;
}

GPtrArray *invocation_recipes(const Invocation *invocation, char *const *sides, GError **error)
{
    guint count = g_strv_length((char **)sides);
    if (!check_options(invocation, error) || !check_counts(invocation->arguments, count, error))
        return NULL;
    GPtrArray *recipes = recipes_new();
    for (guint side = 0; side < count; side++)
        g_ptr_array_add(recipes, recipe_for_side(invocation, sides[side], side));
    return recipes;
}
