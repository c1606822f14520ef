#include "cli/bundles.h"

#include "explain/benchmarks.h"
#include "explain/results.h"
#include "import/import.h"
#include "import/own.h"
#include "import/text.h"
#include "store/history_db.h"

static const Option options[] = {
    {"drift", 0, OPTION_NUMBER, "PCT",
     "How far the machine's speed may have moved between the two results; 0 if their runs were "
     "interleaved",
     "3", 0, 1000},
    {"metric", 0, OPTION_TEXT, "NAME",
     "Judge this metric of the files, such as 'memory' or 'cpu time', in place of the main one"},
    {"better", 0, OPTION_TEXT, "WAY", "Which way is better for units that do not say",
     .choices = "lower|higher"},
    {0},
};

static const OptionGroup report_options = {"Reading results", options};

static bool apply_options(BenchmarkSet *set, const Arguments *arguments, GError **error)
{
    const char *better = arguments_text(arguments, "better");
    if (better)
        benchmark_set_direct(set, g_str_equal(better, "higher"));
    const char *metric = arguments_text(arguments, "metric");
    return !metric || benchmark_set_choose_metric(set, metric, error);
}

static const char *source_of(const char *operand)
{
    return g_str_equal(operand, "-") ? "/dev/stdin" : operand;
}

/* Saved verdicts are shown as they were made, so a gate must not seem to have other terms. */
static bool check_nothing_to_judge(const Arguments *arguments, const char *path, GError **error)
{
    static const char *const names[] = {"threshold", "confidence", "metric", "drift", "better"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (arguments_given(arguments, names[i]))
            return fail_usage(error,
                              "%s holds finished verdicts, which --%s cannot change; give it to "
                              "the command that measures",
                              path, names[i]);
    return true;
}

/* A file is read once, since it may be a pipe. `set` stays NULL if it was a saved result. */
static bool show_or_import(Invocation *invocation, BenchmarkSet **set, GError **error)
{
    const char *path = source_of(invocation->operands[0]);
    if (g_file_test(path, G_FILE_TEST_IS_DIR) || !g_file_test(path, G_FILE_TEST_EXISTS))
        return (*set = import_path(path, error));
    if (history_db_recognise(path))
        return fail(error, "%s is a database; use `whyslower history report`", path);
    g_autofree char *text = text_load(path, error);
    g_autoptr(json_object) saved = text ? own_report_in(text) : NULL;
    if (!saved)
        return text && (*set = import_overwriting(text, path, error));
    return check_nothing_to_judge(invocation->arguments, path, error) &&
           explain_saved_result(invocation->report, saved);
}

/* For a large file, its entries take more time and memory than all the rest. */
static void document_if_exported(Invocation *invocation, const BenchmarkSet *set, const char *side)
{
    const Arguments *arguments = invocation->arguments;
    if (arguments_given(arguments, "json") || arguments_given(arguments, "export-json") ||
        arguments_given(arguments, "export-csv"))
        document_benchmarks(invocation->report, set, side);
}

static bool report_one(Invocation *invocation, double drift, GError **error)
{
    const char *path = invocation->operands[0];
    g_autoptr(BenchmarkSet) set = NULL;
    if (!show_or_import(invocation, &set, error) ||
        (set && !apply_options(set, invocation->arguments, error)))
        return false;
    if (set) {
        explain_results(invocation->report, set, path, &invocation->lab.policy, drift);
        document_if_exported(invocation, set, NULL);
    }
    return !arguments_given(invocation->arguments, "fail-if") ||
           json_length(json_get(invocation->report->document, "comparisons")) ||
           fail_usage(error, "%s holds no comparison for --fail-if; give two files", path);
}

static bool report_two(Invocation *invocation, double drift, GError **error)
{
    char **paths = invocation->operands;
    g_autoptr(BenchmarkSet) before = import_path(source_of(paths[0]), error);
    g_autoptr(BenchmarkSet) after = before ? import_path(source_of(paths[1]), error) : NULL;
    if (!after || !apply_options(before, invocation->arguments, error) ||
        !apply_options(after, invocation->arguments, error))
        return false;
    bool compared = explain_results_compared(invocation->report, (BenchmarkSet *[]){before, after},
                                             paths, &invocation->lab.policy, drift, error);
    document_if_exported(invocation, before, "old");
    document_if_exported(invocation, after, "new");
    return compared;
}

static bool run_report(Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    if (names_a_bundle(invocation))
        return check_nothing_to_judge(arguments, "a bundle", error) &&
               show_bundles(invocation, error);
    double drift = arguments_number(arguments, "drift") / 100;
    return (invocation->operand_count == 1 ? report_one : report_two)(invocation, drift, error);
}

const Command command_report = {
    .name = "report",
    .operands = "FILE [FILE]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Show a saved result or another harness's output, or compare two",
    .description =
        "Reads the results of whyslower, hyperfine, Google Benchmark, JMH, BenchmarkDotNet, "
        "BenchmarkTools, Go, LNT, pytest-benchmark, pyperf and criterion, and CSV tables. The "
        "format is recognised by the content. A FILE may be gzipped, a folder of results, or - "
        "for standard input.\n\n"
        "With two files, the second is compared with the first. The verdicts count processes, not "
        "iterations, and allow for drift between the two sessions.",
    .examples = "whyslower report result.json\n"
                "whyslower report old.txt new.txt --fail-if slower\n"
                "whyslower report target/criterion:main target/criterion",
    .groups = {&report_options, &verdict_options},
    .run = run_report,
};
