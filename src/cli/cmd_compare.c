#include "cli/command.h"
#include "cli/layouts.h"
#include "explain/compare.h"

static bool compare_sides(Invocation *invocation, const Lab *lab, GPtrArray *subjects,
                          GError **error)
{
    g_autoptr(Comparison) comparison =
        comparison_new(lab, (Subject *const *)subjects->pdata, subjects->len);
    bool measured = comparison_run(comparison, error);
    if (measured || dataset_pairs(comparison->dataset) > 0)
        explain_comparison(invocation->report, comparison);
    if (measured)
        layouts_report(invocation, comparison);
    return measured;
}

static bool run_compare(Invocation *invocation, GError **error)
{
    return layouts_check_options(invocation, error) &&
           invocation_with_sides(invocation, 2, G_MAXUINT, compare_sides, error);
}

const Command command_compare = {
    .name = "compare",
    .operands = "OLD NEW [MORE...]",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .summary = "The verdict alone; each later side against the first",
    .description = "Runs the sides in pairs, in random order and with fresh placement in memory, "
                   "until it can say "
                   "slower, faster or same, or until the time is up and the verdict is "
                   "inconclusive. A side is a "
                   "command line; with --build and --run it is a git revision or a directory.",
    .examples = "whyslower compare './old input.txt' './new input.txt'\n"
                "whyslower compare -L level 1,3,9 'gzip -{level} -c data.tar'\n"
                "whyslower compare --build make --run ./bench --fail-if slower main HEAD",
    .groups = {&verdict_options, &measure_options, &run_options, &parameter_options, &build_options,
               &layout_options, &remote_options},
    .run = run_compare,
};
