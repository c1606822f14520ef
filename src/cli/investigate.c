#include "cli/investigate.h"

#include "base/interrupt.h"
#include "explain/cause_list.h"
#include "explain/causes.h"
#include "explain/warmup.h"

static const Option options[] = {
    {"no-explain", 0, OPTION_FLAG, NULL, "Stop after the verdict"},
    {"profile-time", 0, OPTION_NUMBER, "SECONDS",
     "Look for the causes for at most this long, or --max-time if that is shorter; six profiled "
     "pairs always run",
     "12", 0, 1e6},
    {"profiler", 0, OPTION_TEXT, "NAME",
     "How to sample: perf events, ptrace, or auto for perf where the kernel allows it", "auto",
     .choices = "auto|perf|ptrace"},
    {0},
};

const OptionGroup causes_options = {"Causes", options};

static CausesOptions read_options(const Invocation *invocation, const Policy *policy)
{
    const Arguments *arguments = invocation->arguments;
    CausesOptions chosen = {!arguments_given(arguments, "via"), PROFILER_AUTO,
                            arguments_number(arguments, "profile-time")};
    if (!arguments_given(arguments, "profile-time"))
        chosen.time_s = MIN(chosen.time_s, policy->max_time_s);
    for (ProfilerKind kind = PROFILER_AUTO; kind <= PROFILER_PTRACE; kind++)
        if (g_strcmp0(arguments_text(arguments, "profiler"), profiler_kind_name(kind)) == 0)
            chosen.profiler = kind;
    return chosen;
}

/* The verdict stands, so a later failure is only a note. */
static void note_failure(Report *report, const char *what, const GError *error)
{
    if (error && !error_is_interrupt(error))
        report_note(report, "%s: %s", what, error->message);
}

static Outputs *compare_outputs(Invocation *invocation, const Comparison *comparison)
{
    g_autoptr(GError) error = NULL;
    Outputs *outputs =
        outputs_compare(&comparison->lab, (Subject **)comparison->subjects->pdata, &error);
    if (outputs)
        explain_outputs(invocation->report, comparison, outputs);
    note_failure(invocation->report, "The outputs could not be compared", error);
    invocation_flush(invocation);
    return outputs;
}

/* Returns the share of the difference that warming up explains, for sides that time iterations. */
static double study_warmup(Invocation *invocation, const Comparison *comparison,
                           const Outputs *outputs)
{
    if (!outputs || !outputs->printed || arguments_given(invocation->arguments, "via") ||
        !attribution_covers(comparison->lab.policy.metric))
        return 0;
    g_autoptr(Warmup) warmup = warmup_behind(comparison, outputs->printed, NULL);
    double difference_s = (comparison->verdicts[1].ratio - 1) *
                          dataset_mean(comparison->dataset, 0, comparison->lab.policy.metric);
    double share = warmup ? explain_warmup_cause(invocation->report, warmup, difference_s) : 0;
    invocation_flush(invocation);
    return share;
}

static CauseStudy *study_causes(Invocation *invocation, const Comparison *comparison)
{
    const Policy *policy = &comparison->lab.policy;
    if (!attribution_covers(policy->metric)) {
        report_note(invocation->report,
                    "Only a time can be split into functions, and %s is not one. Leave out "
                    "--metric to see where the time goes.",
                    metric_info(policy->metric)->title);
        return NULL;
    }
    CausesOptions chosen = read_options(invocation, policy);
    CauseStudy *study = cause_study_run(comparison, chosen);
    explain_causes(invocation->report, study, false);
    if (!chosen.profile)
        report_note(invocation->report, "Functions were not profiled, because --via runs the "
                                        "commands elsewhere. Run whyslower there to name them.");
    invocation_flush(invocation);
    return study;
}

bool investigate_causes(Invocation *invocation, const Comparison *comparison, GError **error)
{
    invocation_flush(invocation);
    if (arguments_given(invocation->arguments, "no-explain"))
        return true;
    json_ensure_array(invocation->report->document, "causes");
    if (!interrupt_check(error))
        return false;
    g_autoptr(Outputs) outputs = compare_outputs(invocation, comparison);
    if (!verdict_differs(&comparison->verdicts[1]))
        return interrupt_check(error);

    const double enough = 0.8;
    double warmup_share = study_warmup(invocation, comparison, outputs);
    g_autoptr(CauseStudy) profile = warmup_share >= enough || interrupt_requested()
                                        ? NULL
                                        : study_causes(invocation, comparison);
    document_causes(invocation->report, &(Findings){profile, .warmup_share = warmup_share});
    return interrupt_check(error);
}
