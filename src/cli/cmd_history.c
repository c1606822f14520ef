#include "base/interrupt.h"
#include "base/processor.h"
#include "base/progress.h"
#include "build/git.h"
#include "cli/command.h"
#include "explain/benchmarks.h"
#include "explain/trend.h"
#include "import/history.h"
#include "import/import.h"
#include "import/spelling.h"
#include "import/text.h"
#include "store/history_db.h"
#include "study/trend_order.h"
#include <math.h>

static const OptionGroup source_options = {
    "History",
    (const Option[]){
        {"db", 0, OPTION_PATH, "FILE", "The SQLite file that holds the history",
         "whyslower-history.db"},
        {"repo", 0, OPTION_PATH, "DIR",
         "The git repository that orders the commits, if not the current one"},
        {"unit", 0, OPTION_TEXT, "UNIT", "The unit of a table's values, such as ms or ops/s"},
        {"higher-is-better", 0, OPTION_FLAG, NULL,
         "Higher values are better, where the unit does not say"},
        {0}}};

static const OptionGroup add_options = {
    "Adding",
    (const Option[]){
        {"commit", 0, OPTION_TEXT, "REV",
         "What was measured; by default the commit that the file names, or else HEAD"},
        {"machine", 0, OPTION_TEXT, "NAME",
         "Where; by default this processor's model, unless the file names another machine"},
        {0}}};

static const OptionGroup view_options = {
    "Changes",
    (const Option[]){
        {"match", 0, OPTION_TEXT, "REGEX", "Only benchmarks whose names match"},
        {"machine", 0, OPTION_TEXT, "NAME", "Only results from this machine"},
        {"last", 0, OPTION_INTEGER, "N", "Only changes within the newest N commits", NULL, 1, 1e9},
        {"top", 0, OPTION_INTEGER, "N", "Show details of at most N benchmarks; 0 for all", "50", 0,
         1e9},
        {"build", 0, OPTION_TEXT, "CMD", "The build command to put in the bisect commands"},
        {"run", 0, OPTION_TEXT, "CMD", "The benchmark command to put in them"},
        {0}}};

static HistoryDefaults defaults_from(const Arguments *arguments, const char *machine)
{
    return (HistoryDefaults){machine, arguments_text(arguments, "unit"),
                             arguments_given(arguments, "higher-is-better")};
}

static bool check_repository(const Arguments *arguments, GError **error)
{
    const char *folder = arguments_text(arguments, "repo");
    g_autofree char *found =
        folder ? git_output(folder, error, "rev-parse", "--git-dir", NULL) : NULL;
    if (folder && !found)
        g_prefix_error(error, "--repo %s: ", folder);
    return !folder || found;
}

/* A name that git does not know is kept as it is: the history may be of releases or builds, or be
 * kept away from the repository. */
static char *commit_for(Invocation *invocation, const BenchmarkSet *results, GError **error)
{
    const char *repository = arguments_text(invocation->arguments, "repo");
    const char *name = arguments_text(invocation->arguments, "commit");
    name = name ? name : results->commit && *results->commit ? results->commit : "HEAD";
    if (*name && !name[strspn(name, G_CSET_DIGITS)])
        return g_strdup(name);
    char *hash = git_resolve(repository, name, NULL);
    if (hash)
        return hash;
    if (!*name || g_str_has_prefix(name, "HEAD")) {
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED,
                    "cannot tell which commit was measured, since git does not know '%s' here; "
                    "name it with --commit",
                    name);
        return NULL;
    }
    g_autofree char *head = git_resolve(repository, "HEAD", NULL);
    if (head)
        report_note(invocation->report, "Git does not know `%s`, so it is stored as a label.",
                    name);
    return g_strdup(name);
}

/* A CI runner has another host name in each job, so this host is known by its processor. */
static char *machine_for(const Arguments *arguments, const BenchmarkSet *results)
{
    const char *name = arguments_text(arguments, "machine");
    if (!name && g_strcmp0(results->machine, g_get_host_name()) != 0)
        name = results->machine;
    return name ? g_strdup(name) : processor_model();
}

static bool add_results(Invocation *invocation, History *history, BenchmarkSet *results,
                        GError **error)
{
    g_autofree char *id = commit_for(invocation, results, error);
    if (!id)
        return false;
    const Arguments *arguments = invocation->arguments;
    g_autofree char *machine = machine_for(arguments, results);
    HistoryDefaults defaults = defaults_from(arguments, machine ? machine : "");
    history_add_results(history, results, history_commit(history, id), &defaults);
    results->unit_assumed &= !defaults.unit;
    explain_benchmark_doubts(invocation->report, results, "the result");
    return true;
}

static bool add_file(Invocation *invocation, History *history, const char *path, GError **error)
{
    if (history_db_recognise(path))
        return history_db_load(path, history, error);
    g_autoptr(BenchmarkSet) results = NULL;
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        results = import_path(path, error);
    } else {
        g_autofree char *text = text_load(path, error);
        if (!text)
            return false;
        const Arguments *arguments = invocation->arguments;
        HistoryDefaults defaults = defaults_from(arguments, arguments_text(arguments, "machine"));
        if (history_recognise(text))
            return arguments_given(arguments, "commit")
                       ? fail_usage(error, "%s names its own commits; leave out --commit", path)
                       : history_parse(history, text, path, &defaults, error);
        results = import_overwriting(text, path, error);
    }
    return results && add_results(invocation, history, results, error);
}

static bool run_add(Invocation *invocation, GError **error)
{
    g_autoptr(History) history = history_new();
    if (!check_repository(invocation->arguments, error))
        return false;
    for (guint i = 0; i < invocation->operand_count; i++)
        if (!add_file(invocation, history, invocation->operands[i], error))
            return false;
    history_complete_commits(history, arguments_text(invocation->arguments, "repo"));
    const char *path = arguments_text(invocation->arguments, "db");
    HistoryAdded counts;
    if (!history_db_add(path, history, &counts, error))
        return false;
    explain_history_added(invocation->report, history, path, counts);
    return true;
}

static bool load(const Invocation *invocation, History *history, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    if (invocation->operand_count && arguments_given(arguments, "db"))
        return fail_usage(error, "give either FILE or --db");
    const char *path =
        invocation->operand_count ? invocation->operands[0] : arguments_text(arguments, "db");
    if (!invocation->operand_count && !g_file_test(path, G_FILE_TEST_EXISTS))
        return fail(error,
                    "there is no history in %s; start one with `whyslower history add`, or name a "
                    "CSV or data.js file",
                    path);
    if (!invocation->operand_count || history_db_recognise(path))
        return history_db_load(path, history, error);
    g_autofree char *text = text_load(path, error);
    HistoryDefaults defaults = defaults_from(arguments, NULL);
    return text && history_parse(history, text, path, &defaults, error);
}

static bool find_trends(const Arguments *arguments, History *history, const GRegex *names,
                        TrendRule rule, GPtrArray *trends, GError **error)
{
    const char *machine = arguments_text(arguments, "machine");
    for (guint i = 0; i < history->series->len; i++) {
        HistorySeries *series = history->series->pdata[i];
        if (!interrupt_check(error))
            return false;
        if (progress_due())
            progress_show("Looking for changes: %u of %u benchmarks", i, history->series->len);
        if (series->measure.undirected && arguments_given(arguments, "higher-is-better")) {
            series->measure.higher_is_better = true;
            series->measure.undirected = false;
        }
        if (series->readings->len && (!machine || g_str_equal(machine, series->machine)) &&
            (!names || g_regex_match(names, series->name, 0, NULL)))
            g_ptr_array_add(trends, trend_of(series, rule));
    }
    return trends->len || fail(error, "the history has no benchmark%s",
                               names || machine ? " that --match and --machine admit" : "");
}

static bool show(Invocation *invocation, bool every_series, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    const char *pattern = arguments_text(arguments, "match");
    g_autoptr(GError) problem = NULL;
    g_autoptr(GRegex) names = pattern ? g_regex_new(pattern, G_REGEX_RAW, 0, &problem) : NULL;
    if (problem)
        return fail_usage(error, "--match: %s", problem->message);
    g_autoptr(History) history = history_new();
    if (!check_repository(arguments, error) || !load(invocation, history, error))
        return false;
    spelling_join_series(history);
    TrendView view = {
        .rule = {invocation->lab.policy.threshold, invocation->lab.policy.alpha},
        .last = arguments_number(arguments, "last"),
        .top = arguments_number(arguments, "top"),
        .build = arguments_text(arguments, "build"),
        .run = arguments_text(arguments, "run"),
        .in_git_order = history_rank_commits(history, arguments_text(arguments, "repo")) > 1,
        .every_series = every_series,
        .with_points =
            arguments_given(arguments, "json") || arguments_given(arguments, "export-json"),
    };
    g_autoptr(GPtrArray) trends = g_ptr_array_new_with_free_func((GDestroyNotify)trend_free);
    bool finished = find_trends(arguments, history, names, view.rule, trends, error);
    progress_clear();
    if (trends->len)
        explain_trends(invocation->report, trends, &view);
    return finished;
}

static bool run_changes(Invocation *invocation, GError **error)
{
    return show(invocation, false, error);
}

static bool run_report(Invocation *invocation, GError **error)
{
    return show(invocation, true, error);
}

const Command command_history_add = {
    .name = "history add",
    .operands = "FILE...",
    .min_operands = 1,
    .max_operands = G_MAXUINT,
    .summary = "Store results in a history",
    .description =
        "FILE is the result of one commit, from whyslower or any harness that `whyslower report` "
        "reads; or a whole history: a CSV with a commit column, github-action-benchmark's data.js, "
        "or another database.\n\n"
        "All files are added, or none. Nothing is replaced: another value for a commit is kept as "
        "a repeat, and one that is already there is passed over. Several writers may run at once.",
    .examples = "whyslower history add --machine ci-large result.json\n"
                "whyslower history add --db perf.db dev/bench/data.js",
    .groups = {&source_options, &add_options},
    .run = run_add,
};

const Command command_history_changes = {
    .name = "history changes",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "Find when each benchmark changed",
    .description =
        "Lists the lasting changes, with their sizes and commit ranges, and the bisect command for "
        "each regression. Spikes are passed over, a jump in the newest points is provisional, and "
        "a series that flips between two levels is called that.\n\n"
        "FILE is a database, a data.js, or a CSV with the columns commit,name,value or with a "
        "column for each benchmark. --fail-if slower fails on a regression that was not undone.",
    .examples = "whyslower history changes timings.csv\n"
                "whyslower history changes --last 20 --fail-if slower",
    .groups = {&source_options, &view_options, &verdict_options},
    .run = run_changes,
};

const Command command_history_report = {
    .name = "history report",
    .operands = "[FILE]",
    .max_operands = 1,
    .summary = "Show every benchmark's history",
    .description = "As `history changes`, with the level, noise and chart of every benchmark. The "
                   "terminal shows the first few charts, and --export-html the rest.",
    .examples = "whyslower history report --export-html history.html",
    .groups = {&source_options, &view_options, &verdict_options},
    .run = run_report,
};
