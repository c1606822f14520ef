#include "cli/factors_flags.h"

#include "build/flag_listing.h"
#include "cli/search.h"
#include "explain/factors.h"

const OptionGroup flag_options = {
    "Compiler flags",
    (const Option[]){
        {"flags", 0, OPTION_TEXT, "OLD_FLAGS NEW_FLAGS",
         "Find which flags explain the difference between two sets; {flags} stands for them"},
        {"compiler", 0, OPTION_TEXT, "CC",
         "The compiler that lists what --flags stand for (default: the one in --build, $CC or cc)"},
        {0}}};

static Recipe *flags_recipe(void *data, const char *id)
{
    Recipe *recipe = recipe_copy(data);
    recipe_substitute(recipe, "flags", id);
    g_free(recipe->name);
    recipe->name =
        strlen(id) > 60 ? g_strdup_printf("'%.56s ...'", id) : g_strdup_printf("'%s'", id);
    return recipe;
}

static char *choose_compiler(const Invocation *invocation, const Recipe *pattern)
{
    const char *given = arguments_text(invocation->arguments, "compiler");
    char *found = given ? g_strdup(given) : flags_find_compiler(pattern->build);
    const char *variable = g_environ_getenv(pattern->env, "CC");
    variable = variable ? variable : g_getenv("CC");
    return found ? found : g_strdup(variable && *variable ? variable : "cc");
}

static bool search_flags(Invocation *invocation, Trials *trials, void *data, GError **error)
{
    char **flags = arguments_list(invocation->arguments, "flags");
    g_autofree char *compiler = choose_compiler(invocation, data);
    g_autoptr(FlagSearch) search = flag_search_new(trials, compiler, flags[0], flags[1], error);
    if (!search)
        return false;
    bool ok = flag_search_run(search, error);
    explain_flags(invocation->report, search, ok);
    return ok;
}

bool factors_of_flags(Invocation *invocation, const GPtrArray *parameters, GError **error)
{
    if (parameters->len)
        return fail_usage(error, "--flags cannot be combined with -L or -P");
    if (!arguments_given(invocation->arguments, "build"))
        return fail_usage(error, "--flags needs --build, with {flags} in it, and --run");
    if (invocation->operand_count > 1)
        return fail_usage(error, "--flags takes one source, a revision or a directory");
    char *source[] = {invocation->operand_count ? invocation->operands[0] : ".", NULL};
    g_autoptr(GPtrArray) patterns = invocation_recipes(invocation, source, error);
    if (!patterns)
        return false;
    if (!recipes_mention(patterns, "flags"))
        return fail_usage(error, "{flags} is unused: put it in --build or --env");
    return invocation_search(invocation, patterns, flags_recipe, search_flags, patterns->pdata[0],
                             error);
}
