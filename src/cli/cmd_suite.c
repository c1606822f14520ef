#include "cli/command.h"

#include "base/files.h"
#include "explain/suite.h"
#include "study/suite_plan.h"

#define DEFAULT_FILE "whyslower.ini"

static const Option options[] = {
    {"total-time", 0, OPTION_NUMBER, "SECONDS",
     "Time for the whole suite, builds not counted. Given without --max-time, it may all go to "
     "the undecided benchmarks",
     "600", 0, 1e7},
    {"harness", 0, OPTION_FLAG, NULL,
     "The commands are benchmark harnesses that print their results. Needs no FILE"},
    {0},
};

static const OptionGroup suite_options = {"Suite", options};

static SuiteFile *read_file(const Invocation *invocation, GError **error)
{
    if (invocation->operand_count == 3)
        return suite_file_read(invocation->operands[0], error);
    if (arguments_given(invocation->arguments, "harness"))
        return suite_file_for_sides();
    if (g_file_test(DEFAULT_FILE, G_FILE_TEST_EXISTS))
        return suite_file_read(DEFAULT_FILE, error);
    (void)fail_usage(error, "there is no " DEFAULT_FILE " here; name a suite's file before OLD and "
                            "NEW, or give --harness if they are benchmark harnesses");
    return NULL;
}

/* The command line wins over [suite], and a benchmark's own section over both. */
static void apply_options(const Arguments *arguments, SuiteFile *file, const GPtrArray *recipes)
{
    static const char *const shared[] = {"threshold", "max-time", "metric", "run"};
    for (size_t i = 0; i < G_N_ELEMENTS(shared); i++)
        if (arguments_given(arguments, shared[i]))
            suite_file_override(file, shared[i], arguments_text(arguments, shared[i]));
    if (arguments_given(arguments, "total-time") && !suite_section_get(file->defaults, "max-time"))
        suite_file_override(file, "max-time", arguments_text(arguments, "total-time"));
    for (guint i = 0; i < recipes->len; i++)
        suite_section_fill_recipe(file->defaults, recipes->pdata[i], false);
}

static bool run_plan(Invocation *invocation, SuitePlan *plan, GError **error)
{
    g_autoptr(TempDir) scratch = temp_dir_new(error);
    plan->scratch = scratch;
    plan->lab = scratch ? invocation_lab(invocation, error) : NULL;
    if (!plan->lab)
        return false;
    g_autoptr(Suite) suite = suite_new(arguments_number(invocation->arguments, "total-time"));
    suite->regressions_only =
        g_strcmp0(arguments_text(invocation->arguments, "fail-if"), "slower") == 0;
    bool ran = suite_plan_run(plan, suite, error);
    guint errors = suite->card ? explain_suite(invocation->report, suite, &plan->lab->policy) : 0;
    if (!ran || !errors)
        return ran;
    const GError *first = suite_first_failure(suite);
    return fail(error, "%u benchmark%s could not be measured%s%s", errors, plural(errors),
                first ? ": " : "", first ? first->message : "");
}

static bool run_suite(Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    g_autoptr(SuiteFile) file = read_file(invocation, error);
    char **sides = invocation->operands + invocation->operand_count - 2;
    g_autoptr(GPtrArray) recipes = file ? invocation_recipes(invocation, sides, error) : NULL;
    if (!recipes)
        return false;
    apply_options(arguments, file, recipes);
    SuitePlan plan = {
        .file = file,
        .recipes = recipes,
        .harnesses =
            arguments_given(arguments, "harness") || suite_section_flag(file->defaults, "harness"),
        .lockstep = invocation->lab.policy.lockstep,
        .remote = arguments_given(arguments, "via"),
    };
    return suite_plan_check(&plan, error) && run_plan(invocation, &plan, error);
}

const Command command_suite = {
    .name = "suite",
    .operands = "[FILE] OLD NEW",
    .min_operands = 2,
    .max_operands = 3,
    .summary = "Run many benchmarks under one error rate: the CI gate",
    .description =
        "FILE (by default " DEFAULT_FILE ") has a [NAME] section for each benchmark, with `run = "
        "COMMAND`, in which {side} stands for OLD or NEW, or with `args = WORDS` to put after "
        "each side. Under [suite], `build = COMMAND` makes the sides git revisions or directories, "
        "and other settings are defaults.\n\n"
        "With `harness = true`, a command is another benchmark harness, such as a Google Benchmark "
        "program or `go test -bench`, whose printed results are compared. One that writes a file "
        "is given {results} as its path.\n\n"
        "Benchmarks take turns, and each stops once it is decided. The confidence holds for all of "
        "them together.",
    .examples = "whyslower suite origin/main HEAD --fail-if slower --export-markdown comment.md\n"
                "whyslower suite benchmarks.ini old/bin/tool new/bin/tool\n"
                "whyslower suite --harness old/microbenchmarks new/microbenchmarks",
    .groups = {&suite_options, &verdict_options, &measure_options, &run_options, &build_options,
               &remote_options},
    .run_optional = true,
    .run = run_suite,
};
