#include "base/progress.h"
#include "build/lineage.h"
#include "cli/bisect_range.h"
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

/* The largest change that goes the way of the ends comes last, so that the document's own `causes`
 * end up being its. */
static int by_part_in_ends(const void *left, const void *right, void *ends)
{
    double a = (*(Shift *const *)left)->change, b = (*(Shift *const *)right)->change;
    return ((a > b) - (a < b)) * (((const Comparison *)ends)->verdicts[1].ratio < 1 ? -1 : 1);
}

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
    g_ptr_array_remove_range(chosen, 0, chosen->len - MIN(chosen->len, MOST_EXPLAINED));
    g_ptr_array_sort_with_data(chosen, by_part_in_ends, (void *)bisection->ends);
    Report *report = invocation->report;
    for (guint i = 0; i < chosen->len; i++) {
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
    const char *last = range->ids[g_strv_length(range->ids) - 1];
    g_autoptr(GPtrArray) recipes = recipes_new();
    for (char **id = range->ids; *id; id++)
        if (range->lineup.versions || id == range->ids || *id == last)
            g_ptr_array_add(recipes, range_recipe(range, *id));
    g_autoptr(Journal) journal = resume_start(invocation, trials, recipes);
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

static bool run_bisect(Invocation *invocation, GError **error)
{
    g_auto(Range) range = {0};
    return layouts_check_options(invocation, error) && range_read(invocation, &range, error) &&
           invocation_search(invocation, range.patterns, range_recipe, bisect, &range, error);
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
        "The range may also be written GOOD..BAD, or GOOD.. to end at HEAD. With . as BAD, "
        "uncommitted changes count as one more commit after HEAD.\n\n"
        "After Ctrl-C or a kill, the same command resumes the search.",
    .examples = "whyslower bisect --build make --run ./bench v1.0 main\n"
                "whyslower bisect --all --build make --run ./bench main~200..main\n"
                "whyslower bisect --versions 3.9,3.10,3.11,3.12 --run 'python{version} bench.py'",
    .groups = {&build_options, &bisect_options, &verdict_options, &measure_options, &run_options,
               &causes_options, &layout_options, &remote_options},
    .run = run_bisect,
};
