#include "study/suite_plan.h"

#include "base/interrupt.h"
#include "study/hooks.h"
#include "study/sides.h"
#include <string.h>

static const Recipe *side_of(const SuitePlan *plan, guint side)
{
    return plan->recipes->pdata[side];
}

/* A benchmark's own setting, or else that of [suite]. */
static const char *setting(const SuitePlan *plan, const SuiteSection *section, const char *key)
{
    const char *own = suite_section_get(section, key);
    return own ? own : suite_section_get(plan->file->defaults, key);
}

static double number(const SuitePlan *plan, const SuiteSection *section, const char *key,
                     double otherwise)
{
    return suite_section_number(section, key,
                                suite_section_number(plan->file->defaults, key, otherwise));
}

static bool mentions(const char *text, const char *placeholder)
{
    return text && strstr(text, placeholder);
}

static bool writes_to_scratch(const SuitePlan *plan, const SuiteSection *section)
{
    return mentions(setting(plan, section, "run"), "{results}") ||
           mentions(setting(plan, section, "args"), "{results}") ||
           mentions(setting(plan, section, "env"), "{results}") ||
           mentions(recipe_command(side_of(plan, 0)), "{results}");
}

static bool is_harness(const SuitePlan *plan, const SuiteSection *section)
{
    return (suite_section_get(section, "harness") ? suite_section_flag(section, "harness")
                                                  : plan->harnesses) ||
           setting(plan, section, "results") || writes_to_scratch(plan, section);
}

/* A side that is a directory, and is not built or named in the command, is where commands run. */
static bool runs_inside(const SuitePlan *plan, const SuiteSection *section, const Recipe *side)
{
    const char *run = setting(plan, section, "run");
    return !side->build && run && !mentions(run, "{side}") &&
           g_file_test(side->side, G_FILE_TEST_IS_DIR);
}

static char *command_for(const SuitePlan *plan, const SuiteSection *section, const Recipe *side)
{
    const char *run = setting(plan, section, "run"), *args = setting(plan, section, "args");
    return g_strconcat(run ? run : side->side, args && *args ? " " : NULL, args, NULL);
}

static bool check_entry(const SuitePlan *plan, const SuiteSection *section, GError **error)
{
    const char *run = setting(plan, section, "run"), *metric = setting(plan, section, "metric");
    for (guint i = 0; i < 2; i++) {
        const Recipe *side = side_of(plan, i);
        if (side->build && !run)
            return fail_usage(error, "the sides are built, so it needs `run = COMMAND` or --run");
        if (!side->build && run && !mentions(run, "{side}") &&
            !mentions(setting(plan, section, "args"), "{side}") &&
            !mentions(setting(plan, section, "env"), "{side}") && !runs_inside(plan, section, side))
            return fail_usage(error,
                              "its command would be the same on both sides, since '%s' is not a "
                              "directory; put {side} in it, or give --build for revisions",
                              side->side);
    }
    if (plan->remote && (setting(plan, section, "results") || writes_to_scratch(plan, section)))
        return fail_usage(error, "with --via, a harness must print its results; add `&& cat FILE` "
                                 "to its command and set `harness = true`");
    if (plan->lockstep && is_harness(plan, section))
        return fail_usage(error, "--lockstep would pause a harness while its own clock runs");
    Metric parsed;
    return !metric || is_harness(plan, section) || metric_parse(metric, &parsed, error);
}

bool suite_plan_check(const SuitePlan *plan, GError **error)
{
    for (guint i = 0; i < plan->file->benchmarks->len; i++) {
        const SuiteSection *section = plan->file->benchmarks->pdata[i];
        if (!check_entry(plan, section, error)) {
            if (*section->name)
                g_prefix_error(error, "%s:%u: [%s]: ", plan->file->path, section->line,
                               section->name);
            return false;
        }
    }
    return true;
}

static void substitute(Recipe *recipe, const char *name, const char *value)
{
    /* Both sides are built alike. */
    char *kept[] = {g_steal_pointer(&recipe->build), g_steal_pointer(&recipe->train)};
    recipe_substitute(recipe, name, value);
    g_clear_pointer(&recipe->parameters, g_strfreev);
    recipe->build = kept[0];
    recipe->train = kept[1];
}

static Recipe *recipe_for(const SuitePlan *plan, const SuiteSection *section,
                          const SuiteEntry *entry, const Recipe *side)
{
    Recipe *recipe = recipe_copy(side);
    g_clear_pointer(&recipe->setup, g_free); /* the sides' own run once, around the whole suite */
    g_clear_pointer(&recipe->cleanup, g_free);
    suite_section_fill_recipe(section, recipe, true);
    char **command = side->build ? &recipe->run : &recipe->side;
    g_free(*command);
    *command = command_for(plan, section, side);
    if (!side->build)
        g_clear_pointer(&recipe->run, g_free);
    substitute(recipe, "side", side->side);
    if (entry->output.scratch)
        substitute(recipe, "results", entry->output.path);
    if (entry->is_harness && !entry->output.path) {
        /* Google Benchmark then prints JSON without being asked on its command line. */
        GStrv env = recipe->env ? recipe->env : g_new0(char *, 1);
        recipe->env = g_environ_setenv(env, "BENCHMARK_FORMAT", "json", false);
    }
    return recipe;
}

static void describe_entry(const SuitePlan *plan, const SuiteSection *section, SuiteEntry *entry)
{
    Policy *policy = &entry->policy;
    policy->threshold = number(plan, section, "threshold", 100 * policy->threshold) / 100;
    policy->max_time_s = number(plan, section, "max-time", policy->max_time_s);
    const char *metric = setting(plan, section, "metric");
    entry->is_harness = is_harness(plan, section);
    if (!entry->is_harness) {
        if (metric)
            metric_parse(metric, &policy->metric, NULL);
        return;
    }
    entry->output.metric = g_strdup(metric);
    entry->output.better = g_strdup(setting(plan, section, "better"));
    entry->output.scratch = writes_to_scratch(plan, section);
    entry->output.path = entry->output.scratch
                             ? g_strdup_printf("%s/results-%u.json", plan->scratch, section->line)
                             : g_strdup(setting(plan, section, "results"));
}

/* Entries run in the copies that `whole` had built, whatever their own environment. */
static bool open_entry(const SuitePlan *plan, const SuiteSection *section, const GPtrArray *whole,
                       SuiteEntry *entry, GError **error)
{
    g_autoptr(GPtrArray) recipes = recipes_new();
    for (guint i = 0; i < 2; i++)
        g_ptr_array_add(recipes, recipe_for(plan, section, entry, side_of(plan, i)));
    g_autoptr(GPtrArray) subjects = subjects_new();
    for (guint i = 0; i < 2; i++) {
        const Subject *side = whole->pdata[i];
        Subject *subject =
            subject_new(recipes->pdata[i], side->label, recipes_need_shell(recipes), error);
        if (!subject)
            return false;
        g_ptr_array_add(subjects, subject);
        subject->commit = g_strdup(side->commit);
        if (side->recipe->build)
            subject->directory = g_strdup(side->directory);
        else if (runs_inside(plan, section, side_of(plan, i)))
            subject->directory = g_canonicalize_filename(side_of(plan, i)->side, NULL);
    }
    if (!hooks_set_up(plan->lab, subjects, error))
        return false;
    g_ptr_array_extend_and_steal(entry->subjects, g_steal_pointer(&subjects));
    return true;
}

/* Builds the sides, and runs the setup commands that are the whole suite's. */
static GPtrArray *open_whole(const SuitePlan *plan, GError **error)
{
    g_autoptr(GPtrArray) recipes = recipes_new();
    g_autoptr(GPtrArray) setups = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < 2; i++) {
        Recipe *recipe = recipe_copy(side_of(plan, i));
        g_ptr_array_add(recipes, recipe);
        substitute(recipe, "side", side_of(plan, i)->side);
        g_ptr_array_add(setups, g_steal_pointer(&recipe->setup)); /* until there is a directory */
        char **command = recipe->build ? &recipe->run : &recipe->side;
        g_free(*command);
        *command = g_strdup("true"); /* never run */
    }
    g_autoptr(GPtrArray) subjects = sides_open(plan->lab, recipes, error);
    for (guint i = 0; subjects && i < 2; i++) {
        Subject *subject = subjects->pdata[i];
        const Recipe *side = side_of(plan, i);
        subject->recipe->setup = g_steal_pointer(&setups->pdata[i]);
        if (!side->build && g_file_test(side->side, G_FILE_TEST_IS_DIR) &&
            !mentions(side->setup, "{side}") && !mentions(side->cleanup, "{side}"))
            subject->directory = g_canonicalize_filename(side->side, NULL);
    }
    return subjects && hooks_set_up(plan->lab, subjects, error) ? g_steal_pointer(&subjects) : NULL;
}

bool suite_plan_run(const SuitePlan *plan, Suite *suite, GError **error)
{
    g_autoptr(GPtrArray) whole = open_whole(plan, error);
    if (!whole)
        return false;
    for (guint i = 0; i < plan->file->benchmarks->len && !interrupt_requested(); i++) {
        const SuiteSection *section = plan->file->benchmarks->pdata[i];
        SuiteEntry *entry = suite_add(suite, section->name, &plan->lab->policy);
        describe_entry(plan, section, entry);
        entry->finished = !open_entry(plan, section, whole, entry, &entry->failure);
    }
    suite_run(suite, plan->lab);
    for (guint i = 0; i < suite->entries->len; i++) {
        SuiteEntry *entry = suite->entries->pdata[i];
        sides_close(plan->lab, entry->subjects, entry->failure ? NULL : &entry->failure);
    }
    return sides_close(plan->lab, whole, error);
}
