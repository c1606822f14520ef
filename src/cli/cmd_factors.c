#include "cli/factors_flags.h"
#include "cli/search.h"
#include "explain/factors.h"

enum { MAX_FACTORS = 64 };

typedef struct {
    GPtrArray *patterns; /* OLD and NEW come first */
    guint count;
    char *names[MAX_FACTORS + 1];
    char *const *values[MAX_FACTORS + 1];
    guint sizes[MAX_FACTORS + 1];
    int pgo; /* the factor whose first value turns --train off, or -1 */
} Factors;

/* An id is the side, then for each factor that it uses the index of the value. A side that does
 * not use a factor is thereby one candidate under all its values. */
static char *name_side(void *data, const guint8 *values, guint side)
{
    const Factors *factors = data;
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    g_ptr_array_add(own, factors->patterns->pdata[side]);
    GString *id = g_string_new(side ? "1" : "0");
    for (guint i = 0; i < factors->count; i++) {
        bool used = (int)i == factors->pgo || recipes_mention(own, factors->names[i]);
        g_string_append_printf(id, " %d", used ? values[i] : -1);
    }
    return g_string_free(id, false);
}

static Recipe *factor_recipe(void *data, const char *id)
{
    const Factors *factors = data;
    g_auto(GStrv) indices = g_strsplit(id, " ", -1);
    guint side = *id == '1';
    Recipe *recipe = recipe_copy(factors->patterns->pdata[side]);
    g_autoptr(GString) on = g_string_new(NULL);
    for (guint i = 0; i < factors->count; i++) {
        int index = g_ascii_strtoll(indices[i + 1], NULL, 10);
        const char *value = factors->values[i][MAX(index, 0)];
        recipe_substitute(recipe, factors->names[i], value);
        if (index > 0)
            g_string_append_printf(on, " %s=%s", factors->names[i], value);
        if ((int)i == factors->pgo && index == 0)
            g_clear_pointer(&recipe->train, g_free);
    }
    g_autofree char *name = recipe->name;
    recipe->name = g_strconcat(name   ? name
                               : side ? "NEW"
                                      : "OLD",
                               on->len ? " with" : "", on->str, NULL);
    return recipe;
}

static bool search_factors(Invocation *invocation, Trials *trials, void *data, GError **error)
{
    Factors *factors = data;
    Design design = {factors->count, factors->sizes, name_side, factors};
    g_autoptr(FactorSearch) search = factor_search_new(trials, design);
    bool ok = factor_search_run(search, error);
    explain_factors(invocation->report, search, &(FactorNames){factors->names, factors->values},
                    ok);
    return ok;
}

static void add_factor(Factors *factors, char *name, char *const *values)
{
    factors->names[factors->count] = name;
    factors->values[factors->count] = values;
    factors->sizes[factors->count++] = g_strv_length((char **)values);
}

static bool check_factor(const Factors *factors, const Parameter *factor, GError **error)
{
    guint size = g_strv_length(factor->values);
    if (size < 2 || size > FACTORS_MAX_VALUES)
        return fail_usage(error, "the factor %s needs from 2 to %d values, its \"off\" first",
                          factor->name, FACTORS_MAX_VALUES);
    for (guint i = 0; i < size; i++)
        if (g_strv_contains((const char *const *)factor->values + i + 1, factor->values[i]))
            return fail_usage(error, "the factor %s has the value '%s' twice", factor->name,
                              factor->values[i]);
    if (factors->pgo != (int)factors->count && !recipes_mention(factors->patterns, factor->name))
        return fail_usage(error,
                          "{%s} is unused: it is in neither command, nor in --build or --env",
                          factor->name);
    return true;
}

static bool read_factors(Factors *factors, const GPtrArray *parameters, GError **error)
{
    if (parameters->len > MAX_FACTORS)
        return fail_usage(error, "at most %d factors can be searched", MAX_FACTORS);
    bool trains = ((const Recipe *)factors->patterns->pdata[0])->train;
    for (guint i = 0; i < parameters->len; i++) {
        const Parameter *factor = parameters->pdata[i];
        if (trains && g_ascii_strcasecmp(factor->name, "pgo") == 0)
            factors->pgo = i;
        if (!check_factor(factors, factor, error))
            return false;
        add_factor(factors, factor->name, factor->values);
    }
    if (trains && factors->pgo < 0) {
        static char *const off_and_on[] = {"off", "on", NULL};
        factors->pgo = factors->count;
        add_factor(factors, "pgo", off_and_on);
    }
    return factors->count ||
           fail_usage(error, "name the factors with -L NAME OFF,ON, or give --flags");
}

/* A value such as "| cat" may bring shell syntax, so the patterns get each value once. */
static void add_one_at_a_time(Factors *factors)
{
    for (guint factor = 0; factor < factors->count; factor++) {
        guint8 values[MAX_FACTORS + 1] = {0};
        for (guint i = 0; i < 2 * factors->sizes[factor]; i++) {
            values[factor] = i / 2;
            g_autofree char *id = name_side(factors, values, i % 2);
            g_ptr_array_add(factors->patterns, factor_recipe(factors, id));
        }
    }
}

static bool run_with_factors(Invocation *invocation, const GPtrArray *parameters, GError **error)
{
    if (invocation->operand_count != 2)
        return fail_usage(error, "factors needs two sides, OLD and NEW");
    if (arguments_given(invocation->arguments, "compiler"))
        return fail_usage(error, "--compiler goes with --flags");
    g_autoptr(GPtrArray) patterns = invocation_recipes(invocation, invocation->operands, error);
    Factors factors = {patterns, .pgo = -1};
    if (!patterns || !read_factors(&factors, parameters, error))
        return false;
    add_one_at_a_time(&factors);
    return invocation_search(invocation, patterns, factor_recipe, search_factors, &factors, error);
}

static bool run_factors(Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) parameters = invocation_parameters(invocation, error);
    if (!parameters)
        return false;
    return arguments_given(invocation->arguments, "flags")
               ? factors_of_flags(invocation, parameters, error)
               : run_with_factors(invocation, parameters, error);
}

const Command command_factors = {
    .name = "factors",
    .operands = "OLD NEW",
    .min_operands = 0,
    .max_operands = 2,
    .summary = "Find which settings a slowdown needs",
    .description =
        "Finds the smallest set of settings under which NEW is slower than OLD, and confirms it on "
        "fresh runs. Each -L names a factor and its values, of which the first is \"off\". {NAME} "
        "is replaced in the commands, --build and --env. A setting that slows both sides alike is "
        "not needed. --train adds the factor pgo.\n\n"
        "With --flags there is one source (by default the current folder) and two sets of compiler "
        "flags. They are expanded through the compiler's own listing, to find the few that explain "
        "the difference.",
    .examples =
        "whyslower factors -L threads 1,8 -L cache off,on './old -j{threads} --cache={cache}' "
        "'./new -j{threads} --cache={cache}'\n"
        "whyslower factors -L lto ,-flto --train ./bench --build 'make CFLAGS=\"-O2 {lto}\"' "
        "--run ./bench v1.0 v1.1\n"
        "whyslower factors --flags -O2 -O3 --build 'gcc {flags} bench.c -o bench' --run ./bench",
    .groups = {&parameter_options, &flag_options, &build_options, &verdict_options,
               &measure_options, &run_options, &remote_options},
    .run = run_factors,
};
