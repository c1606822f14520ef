#include "base/interrupt.h"
#include "cli/command.h"
#include "explain/warmup.h"

static const OptionGroup warmup_options = {
    "Iterations and tiers",
    (const Option[]){
        {"pattern", 0, OPTION_TEXT, "REGEX",
         "Lines that hold an iteration's time: `jmh`, `benchmarkdotnet`, or a regular expression "
         "whose first group is the time. It may name the groups `time`, `unit` and `label`"},
        {"unit", 0, OPTION_TEXT, "UNIT", "The unit of times that have none, such as ms or ops/s"},
        {"series", 0, OPTION_PATH, "FILE",
         "Read recorded times instead of running anything; give it twice for OLD and NEW",
         .repeats = true},
        {"drift", 0, OPTION_NUMBER, "PCT",
         "How far the machine's speed may have moved between recordings; 0 if their processes "
         "were interleaved",
         "3", 0, 1000},
        {"tiers", 0, OPTION_FLAG, NULL,
         "Also try the runtime's other tiering settings, and say which to use"},
        {"no-explain", 0, OPTION_FLAG, NULL, "Make no logged run, and so name no tiers"},
        {0},
    },
};

static IterationFormat format_of(const Invocation *invocation)
{
    return (IterationFormat){arguments_text(invocation->arguments, "pattern"),
                             arguments_text(invocation->arguments, "unit")};
}

static bool try_settings(Invocation *invocation, const Warmup *warmup, GError **error)
{
    for (guint side = 0; side < warmup->side_count; side++) {
        if (!warmup->sides[side].logged) {
            report_note(invocation->report, "--tiers knows no settings for %s.",
                        warmup->sides[side].name);
            continue;
        }
        invocation_flush(invocation);
        g_autoptr(TierTrial) trial = tier_trial_run(warmup, side, error);
        if (!trial)
            return false;
        explain_tier_trial(invocation->report, trial);
    }
    return true;
}

static bool study_sides(Invocation *invocation, const Lab *lab, GPtrArray *subjects, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    Subject *first = subjects->pdata[0];
    if (subjects->len == 1 && !arguments_given(arguments, "command-name")) {
        bool in_shell = g_strv_contains((const char *const *)first->argv, "-c");
        g_free(first->label);
        first->label = in_shell ? g_strdup("program") : g_path_get_basename(first->argv[0]);
    }
    g_autoptr(Warmup) warmup =
        warmup_new(lab, (Subject *const *)subjects->pdata, subjects->len, format_of(invocation));
    /* Cold files slow a process's start, which is not among its iterations. */
    if (!arguments_given(arguments, "warmup"))
        warmup->lab.policy.warmup_runs = 0;
    if (!warmup_measure(warmup, error))
        return false;
    bool whole = interrupt_check(error) &&
                 (arguments_given(arguments, "no-explain") || warmup_find_tiers(warmup, error));
    explain_warmup(invocation->report, warmup);
    return whole &&
           (!arguments_given(arguments, "tiers") || try_settings(invocation, warmup, error));
}

/* A file after --series may also stand alone, as in `--series old.txt new.txt`. */
static bool study_files(Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    for (char **path = arguments_list(invocation->arguments, "series"); *path; path++)
        g_ptr_array_add(paths, *path);
    for (guint i = 0; i < invocation->operand_count; i++)
        g_ptr_array_add(paths, invocation->operands[i]);
    if (paths->len > 2)
        return fail_usage(error, "--series takes one or two files, not %u", paths->len);
    if (arguments_given(invocation->arguments, "tiers"))
        return fail_usage(error, "--tiers reruns a command, so it cannot go with --series");
    g_ptr_array_add(paths, NULL);
    g_autoptr(Warmup) warmup =
        warmup_from_files(&invocation->lab, (char **)paths->pdata, format_of(invocation),
                          arguments_number(invocation->arguments, "drift") / 100, error);
    if (!warmup)
        return false;
    explain_warmup(invocation->report, warmup);
    return true;
}

static bool run(Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    IterationFormat format = format_of(invocation);
    if (!iteration_format_check(&format, error))
        return false;
    if (invocation->lab.policy.metric != METRIC_WALL)
        return fail_usage(error, "warmup judges the times that the program reports, so --metric "
                                 "does not apply");
    if (invocation->lab.policy.lockstep)
        return fail_usage(error,
                          "--lockstep would add its pauses to the times that the program reports");
    if (arguments_given(arguments, "tiers") && arguments_given(arguments, "no-explain"))
        return fail_usage(error, "--tiers needs the logged runs that --no-explain leaves out");
    if (arguments_given(arguments, "series"))
        return study_files(invocation, error);
    if (arguments_given(arguments, "drift"))
        return fail_usage(error, "--drift goes with --series; commands are interleaved");
    if (invocation->operand_count == 0)
        return fail_usage(error, "give one or two commands, or --series FILE");
    return invocation_with_sides(invocation, 1, 2, study_sides, error);
}

const Command command_warmup = {
    .name = "warmup",
    .operands = "OLD [NEW]",
    .min_operands = 0,
    .max_operands = 2,
    .summary = "Early against steady speed, and the JIT tier behind each",
    .description =
        "Runs many fresh processes and reads the time of each iteration, by default from lines of "
        "standard output such as `12.3 ms`. It says where the steady state starts, and gives two "
        "verdicts: early and steady. On .NET, HotSpot, Node, PyPy and Julia it also names the tier "
        "that each iteration ran.\n\n"
        "Lines may carry a label, as in `signed: 2.5 ms`. With one command, the labels are "
        "compared with each other.",
    .examples = "whyslower warmup 'node examples/warmup/checksum.js'\n"
                "whyslower warmup --threshold 10 'dotnet net8/app.dll' 'dotnet net9/app.dll'\n"
                "whyslower warmup --tiers 'java -cp classes Main'\n"
                "whyslower warmup --pattern 'took ([0-9.]+)' --unit ms ./old ./new\n"
                "whyslower warmup --series times.csv",
    .groups = {&warmup_options, &verdict_options, &measure_options, &run_options, &build_options},
    .run = run,
};
