#include "cli/bundles.h"

#include "explain/results.h"
#include "import/import.h"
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
    g_autoptr(GBytes) bytes = text_read(path, error);
    if (!bytes)
        return false;
    size_t size;
    const char *text = g_bytes_get_data(bytes, &size);
    g_autoptr(json_object) saved = NULL;
    *set = import_text_unless_saved(text, size, path, &saved, error);
    return *set || (saved && check_nothing_to_judge(invocation->arguments, path, error) &&
                    explain_saved_result(invocation->report, saved));
}

static bool run_report(Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    if (names_a_bundle(invocation))
        return check_nothing_to_judge(arguments, "a bundle", error) &&
               show_bundles(invocation, error);
    const Policy *policy = &invocation->lab.policy;
    char **paths = invocation->operands;
    double drift = arguments_number(arguments, "drift") / 100;
    g_autoptr(BenchmarkSet) before = NULL;
    if (invocation->operand_count == 1) {
        if (!show_or_import(invocation, &before, error) ||
            (before && !apply_options(before, arguments, error)))
            return false;
        if (before)
            explain_results(invocation->report, before, paths[0], policy, drift);
        if (arguments_given(arguments, "fail-if") &&
            !json_length(json_get(invocation->report->document, "comparisons")))
            return fail_usage(error, "%s holds no comparison for --fail-if; give two files",
                              paths[0]);
        return true;
    }
    before = import_path(source_of(paths[0]), error);
    g_autoptr(BenchmarkSet) after = before ? import_path(source_of(paths[1]), error) : NULL;
    return after && apply_options(before, arguments, error) &&
           apply_options(after, arguments, error) &&
           explain_results_compared(invocation->report, (BenchmarkSet *[]){before, after}, paths,
                                    policy, drift, error);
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
