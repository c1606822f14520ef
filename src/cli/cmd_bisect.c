#include "base/progress.h"
#include "build/lineage.h"
#include "cli/investigate.h"
#include "cli/layouts.h"
#include "cli/resume.h"
#include "explain/bisect.h"
#include <math.h>

enum { DEFAULT_PROBES = 8, ALL_PROBES = 32, MOST_EXPLAINED = 5 };

static const OptionGroup bisect_options = {
    "Bisecting",
    (const Option[]){
        {"versions", 0, OPTION_TEXT, "A,B,C",
         "Bisect this list, oldest first, instead of git; {version} stands for each"},
        {"all", 0, OPTION_FLAG, NULL, "Search even if the ends do not differ, and more closely"},
        {"probes", 0, OPTION_INTEGER, "N",
         "Check about N points for changes that were undone (default: 8, or 32 with --all)",
         .min = 0, .max = 200},
        {"first-parent", 0, OPTION_FLAG, NULL, "Name a merge instead of following its branch"},
        {"restart", 0, OPTION_FLAG, NULL, "Forget what an interrupted search had measured"},
        {0}}};

typedef struct {
    GStrv ids;
    const Recipe *pattern;
    bool substitutes; /* an id replaces {version}; otherwise it is the side */
    Lineup lineup;
} Range;

static Recipe *recipe_at(void *data, const char *id)
{
    const Range *range = data;
    Recipe *recipe = recipe_copy(range->pattern);
    if (range->substitutes) {
        recipe_substitute(recipe, "version", id);
    } else {
        g_free(recipe->side);
        recipe->side = g_strdup(id);
    }
    g_free(recipe->name);
    recipe->name = lineup_name(&range->lineup, id);
    return recipe;
}

static GPtrArray *list_branches(void *data, const char *parent, const char *commit, GError **error)
{
    (void)data;
    return lineage_branches(parent, commit, error);
}

static void show_posterior(const Posterior *posterior, void *data)
{
    g_autofree char *text = posterior ? describe_posterior(posterior, data) : NULL;
    progress_set_context(text ? text : "Looking for further changes");
}

static BisectPlan read_plan(const Arguments *arguments, Range *range)
{
    BisectPlan plan = {.all = arguments_given(arguments, "all"),
                       .watcher = {show_posterior, &range->lineup}};
    plan.probes = plan.all ? ALL_PROBES : DEFAULT_PROBES;
    if (arguments_given(arguments, "probes"))
        plan.probes = arguments_number(arguments, "probes");
    if (!range->lineup.versions && !arguments_given(arguments, "first-parent"))
        plan.branches = list_branches;
    return plan;
}

static int smallest_first(const void *left, const void *right)
{
    double a = fabs((*(Shift *const *)left)->change), b = fabs((*(Shift *const *)right)->change);
    return (a > b) - (a < b);
}

/* The largest goes last, so that the document's own `causes` end up being its. */
static bool explain_culprits(Invocation *invocation, const Bisection *bisection,
                             const Lineup *lineup, GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = 0; i < bisection->shifts->len; i++) {
        Shift *shift = &g_array_index(bisection->shifts, Shift, i);
        if (shift->kind == SHIFT_COMMIT || shift->kind == SHIFT_RANGE)
            g_ptr_array_add(chosen, shift);
    }
    g_ptr_array_sort(chosen, smallest_first);
    Report *report = invocation->report;
    for (guint i = chosen->len - MIN(chosen->len, MOST_EXPLAINED); i < chosen->len; i++) {
        const Shift *shift = chosen->pdata[i];
        json_object_object_del(report->document, "causes");
        json_object_object_del(report->document, "functions");
        explain_culprit_heading(report, shift, lineup);
        const Workshop *workshop = &bisection->trials->workshop;
        if (!workshop->focus(workshop->data, (Subject **)shift->test->subjects->pdata, 2, error) ||
            !investigate_causes(invocation, shift->test, error))
            return false;
        explain_culprit_causes(report, shift, lineup);
    }
    return true;
}

static bool bisect(Invocation *invocation, Trials *trials, void *data, GError **error)
{
    Range *range = data;
    g_autoptr(Recipe) good = recipe_at(range, range->ids[0]);
    const char *last = range->ids[g_strv_length(range->ids) - 1];
    g_autoptr(Recipe) bad = recipe_at(range, last);
    g_autoptr(Journal) journal = resume_start(invocation, trials, (Recipe *[]){good, bad});
    g_autoptr(Bisection) bisection =
        bisection_new(trials, range->ids, read_plan(invocation->arguments, range));
    progress_set_context("Checking that the ends differ");
    bool ok = bisection_run(bisection, error);
    progress_set_context(NULL);
    if (!ok && !bisection->ends &&
        (trials_candidate(trials, range->ids[0])->failure ||
         trials_candidate(trials, last)->failure))
        g_prefix_error(error, "GOOD and BAD must both work: ");
    explain_bisection(invocation->report, bisection, &range->lineup, ok);
    if (ok && !arguments_given(invocation->arguments, "no-explain"))
        ok = explain_culprits(invocation, bisection, &range->lineup, error);
    resume_finish(invocation, trials, journal, ok);
    return ok;
}

static bool find_version(GPtrArray *versions, const char *version, guint *index, GError **error)
{
    return g_ptr_array_find_with_equal_func(versions, version, g_str_equal, index) ||
           fail_usage(error, "'%s' is not one of --versions", version);
}

/* The list, or the part of it that two operands mark out. */
static GStrv read_versions(const Invocation *invocation, GError **error)
{
    g_auto(GStrv) words =
        g_strsplit_set(arguments_text(invocation->arguments, "versions"), ",\n", -1);
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    for (char **word = words; *word; word++) {
        if (!*g_strstrip(*word))
            continue;
        if (find_version(versions, *word, NULL, NULL) &&
            !fail_usage(error, "--versions has '%s' twice", *word))
            return NULL;
        g_ptr_array_add(versions, *word);
    }
    guint first = 0, last = versions->len ? versions->len - 1 : 0;
    if (invocation->operand_count &&
        (!find_version(versions, invocation->operands[0], &first, error) ||
         !find_version(versions, invocation->operands[1], &last, error)))
        return NULL;
    if (first >= last && !fail_usage(error, "--versions needs at least two versions, oldest first"))
        return NULL;
    GStrv ids = g_new0(char *, last - first + 2);
    for (guint i = first; i <= last; i++)
        ids[i - first] = g_strdup(versions->pdata[i]);
    return ids;
}

static bool check_usage(const Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    bool versions = arguments_given(arguments, "versions");
    if (invocation->operand_count == 1 || (!versions && !invocation->operand_count))
        return fail_usage(error, "bisect needs two revisions, GOOD and BAD, or --versions");
    if (!versions && !arguments_given(arguments, "run"))
        return fail_usage(error, "bisect needs --run, the command to time, and usually --build");
    return layouts_check_options(invocation, error);
}

/* Without --build, a commit is only checked out, and a version is run from the current folder. */
static GPtrArray *read_pattern(const Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    bool versions = arguments_given(arguments, "versions");
    bool builds = arguments_given(arguments, "build");
    char *run = (char *)arguments_text(arguments, "run");
    g_autoptr(GPtrArray) patterns = invocation_recipes(invocation,
                                                       (char *[]){builds ? "."
                                                                  : run  ? run
                                                                         : "{version}",
                                                                  NULL},
                                                       error);
    if (!patterns)
        return NULL;
    Recipe *pattern = patterns->pdata[0];
    if (!builds && !versions)
        pattern->build = g_strdup("true");
    if (!builds && versions && !recipes_mention(patterns, "version") &&
        !fail_usage(error, "{version} is unused: put it in --run or --env"))
        return NULL;
    return g_steal_pointer(&patterns);
}

static bool run_bisect(Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) patterns =
        check_usage(invocation, error) ? read_pattern(invocation, error) : NULL;
    if (!patterns)
        return false;
    bool versions = arguments_given(invocation->arguments, "versions");
    char **ends = invocation->operands;
    g_auto(GStrv) ids =
        versions ? read_versions(invocation, error) : lineage_between(ends[0], ends[1], error);
    Range range = {ids,
                   patterns->pdata[0],
                   versions && recipes_mention(patterns, "version"),
                   {versions, versions ? NULL : lineage_title}};
    for (char **id = ids; range.substitutes && id && *id; id++)
        g_ptr_array_add(patterns, recipe_at(&range, *id));
    return ids && invocation_search(invocation, patterns, recipe_at, bisect, &range, error);
}

const Command command_bisect = {
    .name = "bisect",
    .operands = "GOOD BAD",
    .min_operands = 0,
    .max_operands = 2,
    .summary = "Find the commit, or commits, that changed the speed",
    .description =
        "Confirms that GOOD and BAD differ, then keeps a probability for each commit between them "
        "and measures whichever pair tells most for its time. Each culprit is confirmed against "
        "its parent on fresh runs, and explained. Several changes, a gradual slide, merges and "
        "commits that do not build are all handled. Builds happen in private copies.\n\n"
        "After Ctrl-C or a kill, the same command resumes the search.",
    .examples = "whyslower bisect --build make --run ./bench v1.0 main\n"
                "whyslower bisect --all --build make --run ./bench main~200 main\n"
                "whyslower bisect --versions 3.9,3.10,3.11,3.12 --run 'python{version} bench.py'",
    .groups = {&build_options, &bisect_options, &verdict_options, &measure_options, &run_options,
               &causes_options, &layout_options, &remote_options},
    .run = run_bisect,
};
