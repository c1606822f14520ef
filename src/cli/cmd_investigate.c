#include "cli/investigate.h"
#include "cli/layouts.h"
#include "explain/compare.h"
#include "explain/placement.h"

/* It has to come first, because measuring gives the files fresh placement. */
static bool look_first(const Invocation *invocation, Comparison *comparison, Comparison **look,
                       GError **error)
{
    return arguments_given(invocation->arguments, "no-explain") ||
           arguments_given(invocation->arguments, "via") || placement_look(comparison, look, error);
}

static bool investigate_sides(Invocation *invocation, const Lab *lab, GPtrArray *subjects,
                              GError **error)
{
    Report *report = invocation->report;
    g_autoptr(Comparison) comparison = comparison_new(lab, (Subject **)subjects->pdata, 2);
    g_autoptr(Comparison) look = NULL;
    bool measured =
        look_first(invocation, comparison, &look, error) && comparison_run(comparison, error);
    if (measured && look)
        explain_looked_comparison(report, comparison, look);
    else if (measured || dataset_pairs(comparison->dataset) > 0)
        explain_comparison(report, comparison);
    return measured && investigate_causes(invocation, comparison, error);
}

static bool run_investigate(Invocation *invocation, GError **error)
{
    return layouts_check_options(invocation, error) &&
           invocation_with_sides(invocation, 2, 2, investigate_sides, error);
}

const Command command_investigate = {
    .name = "",
    .operands = "OLD NEW",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .summary = "The whole investigation: the verdict first, then its causes",
    .description =
        "Prints the verdict of `compare` as soon as it has one. If the sides differ, it profiles "
        "both, splits the difference into functions, kernel time and waiting, and shows the hot "
        "instructions of what changed. Sides built with --build and --run are also measured in "
        "many layouts, to tell the change from the luck of its layout.",
    .examples = "whyslower './old input.txt' './new input.txt'\n"
                "whyslower --build make --run ./bench main HEAD\n"
                "whyslower --export-html why.html 'node old.js' 'node new.js'",
    .groups = {&verdict_options, &measure_options, &causes_options, &run_options,
               &parameter_options, &build_options, &layout_options, &remote_options},
    .run = run_investigate,
};
