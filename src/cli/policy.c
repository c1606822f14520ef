#include "cli/policy.h"

enum { MAX_RUNS = 1000000 };

const OptionGroup verdict_options = {
    "Verdict",
    (const Option[]){
        {"threshold", 0, OPTION_NUMBER, "PCT", "The smallest change that matters", "2", 0, 1000},
        {"confidence", 0, OPTION_NUMBER, "PCT", "How often intervals must hold the truth", "95", 50,
         99.9999},
        {"fail-if", 0, OPTION_TEXT, "VERDICTS",
         "Exit with status 3 on any of these: slower, faster, inconclusive, separated by commas. "
         "Measuring goes on until the interval is clear of the threshold"},
        {0},
    },
};

const OptionGroup measure_options = {
    "Measuring",
    (const Option[]){
        {"metric", 0, OPTION_TEXT, "NAME",
         "What to judge: wall, cpu, user, system, memory, faults, switches, instructions, cycles, "
         "cache-misses or branch-misses",
         "wall"},
        {"max-time", 0, OPTION_NUMBER, "SECONDS",
         "Time for each comparison, builds not counted. The minimum number of runs is always made",
         "60", 0, 1e7},
        {"precision", 0, OPTION_NUMBER, "PCT",
         "Go on until the interval reaches no further than this to each side", NULL, 0.001, 100},
        {"warmup", 'w', OPTION_INTEGER, "N", "Runs of each side before the timed ones", "1", 0,
         MAX_RUNS},
        {"runs", 'r', OPTION_INTEGER, "N", "Time exactly this many runs of each side", NULL, 1,
         MAX_RUNS},
        {"min-runs", 'm', OPTION_INTEGER, "N", "Time at least this many runs of each side", "6", 1,
         MAX_RUNS},
        {"max-runs", 'M', OPTION_INTEGER, "N", "Time at most this many runs of each side", NULL, 1,
         MAX_RUNS},
        {"lockstep", 0, OPTION_FLAG, NULL,
         "Run two sides at once in alternating slices of one core, so that both meet the same "
         "noise. "
         "Only for small single-threaded programs that just compute; others are refused"},
        {"seed", 0, OPTION_INTEGER, "N", "Repeat the random choices of an earlier result", NULL, 0,
         G_MAXUINT32},
        {0},
    },
};

static GStrv failing_verdicts(const Arguments *arguments)
{
    const char *list = arguments_text(arguments, "fail-if");
    return g_strsplit(list ? list : "", ",", -1);
}

static bool read_gate(const Arguments *arguments, Policy *policy, GError **error)
{
    static const char *const known[] = {"slower", "faster", "inconclusive", NULL};
    g_auto(GStrv) words = failing_verdicts(arguments);
    policy->gate = arguments_given(arguments, "fail-if");
    for (char **word = words; *word || (policy->gate && word == words); word++)
        if (!*word || !g_strv_contains(known, *word))
            return fail_usage(error, "--fail-if takes slower, faster or inconclusive, not '%s'",
                              *word ? *word : "");
    return true;
}

static bool read_run_counts(const Arguments *arguments, Policy *policy, GError **error)
{
    bool has_min = arguments_given(arguments, "min-runs"),
         has_max = arguments_given(arguments, "max-runs");
    if (arguments_given(arguments, "runs")) {
        policy->min_pairs = policy->max_pairs = arguments_number(arguments, "runs");
        return !(has_min || has_max) ||
               fail_usage(error, "--runs leaves no room for --min-runs or --max-runs");
    }
    if (has_max)
        policy->max_pairs = arguments_number(arguments, "max-runs");
    policy->min_pairs = has_min ? arguments_number(arguments, "min-runs")
                                : MIN(policy->min_pairs, policy->max_pairs);
    return policy->min_pairs <= policy->max_pairs ||
           fail_usage(error, "--min-runs is above --max-runs");
}

bool policy_from_arguments(const Arguments *arguments, Policy *policy, GError **error)
{
    *policy = policy_default();
    if (arguments_text(arguments, "threshold"))
        policy->threshold = arguments_number(arguments, "threshold") / 100;
    if (arguments_text(arguments, "confidence"))
        policy->alpha = (100 - arguments_number(arguments, "confidence")) / 100;
    if (arguments_text(arguments, "max-time"))
        policy->max_time_s = arguments_number(arguments, "max-time");
    if (arguments_text(arguments, "warmup"))
        policy->warmup_runs = arguments_number(arguments, "warmup");
    policy->precision = arguments_number(arguments, "precision") / 100;
    policy->lockstep = arguments_given(arguments, "lockstep");
    /* Commands that only read results may have a --metric of their own. */
    bool measures = arguments_text(arguments, "max-time");
    const char *metric = measures ? arguments_text(arguments, "metric") : NULL;
    return (!metric || metric_parse(metric, &policy->metric, error)) &&
           read_gate(arguments, policy, error) && read_run_counts(arguments, policy, error);
}

bool gate_fails(const Arguments *arguments, const Report *report)
{
    g_auto(GStrv) failing = failing_verdicts(arguments);
    json_object *comparisons = json_get(report->document, "comparisons");
    for (size_t i = 0; i < json_length(comparisons); i++) {
        json_object *entry = json_at(comparisons, i);
        const char *verdict = json_get_text(entry, "verdict");
        if (verdict && !json_object_get_boolean(json_get(entry, "aside")) &&
            g_strv_contains((const char *const *)failing, verdict))
            return true;
    }
    return false;
}
