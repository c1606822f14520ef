#include "cli/investigate.h"
#include "explain/compare.h"

static bool investigate_sides(Invocation *invocation, const Lab *lab, GPtrArray *subjects,
                              GError **error)
{
    g_autoptr(Comparison) comparison = comparison_new(lab, (Subject **)subjects->pdata, 2);
    bool measured = comparison_run(comparison, error);
    if (measured || dataset_pairs(comparison->dataset) > 0)
        explain_comparison(invocation->report, comparison);
    return measured && investigate_causes(invocation, comparison, error);
}

static bool run_investigate(Invocation *invocation, GError **error)
{
    return invocation_with_sides(invocation, 2, 2, investigate_sides, error);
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
               &parameter_options, &build_options, &remote_options},
    .run = run_investigate,
};
