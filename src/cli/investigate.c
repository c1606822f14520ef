#include "cli/investigate.h"

#include "base/interrupt.h"
#include "cli/layouts.h"
#include "explain/cause_list.h"
#include "explain/causes.h"
#include "explain/layout.h"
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

/* A cause with this share leaves no need for the studies of other causes. */
static const double most_of_it = 0.8;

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
    if (!outputs || !outputs->printed || interrupt_requested() ||
        arguments_given(invocation->arguments, "via") ||
        !attribution_covers(comparison->lab.policy.metric))
        return 0;
    g_autoptr(Warmup) warmup = warmup_behind(comparison, outputs->printed, NULL);
    double difference_s = (comparison->verdicts[1].ratio - 1) *
                          dataset_mean(comparison->dataset, 0, comparison->lab.policy.metric);
    double share = warmup ? explain_warmup_cause(invocation->report, warmup, difference_s) : 0;
    invocation_flush(invocation);
    return share;
}

static bool layouts_follow(const Invocation *invocation, const Comparison *comparison)
{
    const Subject *subject = comparison->subjects->pdata[1];
    return subject->recipe->build && (!arguments_given(invocation->arguments, "layouts") ||
                                      arguments_number(invocation->arguments, "layouts") > 0);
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
    explain_causes(invocation->report, study, layouts_follow(invocation, comparison));
    if (!chosen.profile)
        report_note(invocation->report, "Functions were not profiled, because --via runs the "
                                        "commands elsewhere. Run whyslower there to name them.");
    invocation_flush(invocation);
    return study;
}

static void study_layouts(Invocation *invocation, const Comparison *comparison, bool unasked,
                          Findings *findings)
{
    g_autoptr(LayoutStudy) study = layouts_study(invocation, comparison, 1, unasked);
    if (!study)
        return;
    g_autofree char *movement = findings->profile ? causes_movement(findings->profile) : NULL;
    explain_layouts(invocation->report, study, movement);
    findings->code_share = study->code_share;
    findings->layout_share = study->layout_share;
}

/* A layout cannot make a program sleep or warm up. */
static bool layout_is_possible(const Findings *findings)
{
    const Cause *first = findings->profile ? findings->profile->causes->pdata[0] : NULL;
    return findings->warmup_share < most_of_it &&
           !(first && first->kind == CAUSE_WAITING && first->share >= most_of_it &&
             findings->profile->coarse.cores <= 1);
}

static void explain_difference(Invocation *invocation, const Comparison *comparison,
                               const Outputs *outputs)
{
    Findings findings = {.warmup_share = study_warmup(invocation, comparison, outputs)};
    g_autoptr(CauseStudy) profile = NULL;
    if (findings.warmup_share < most_of_it && !interrupt_requested())
        findings.profile = profile = study_causes(invocation, comparison);
    study_layouts(invocation, comparison, layout_is_possible(&findings), &findings);
    document_causes(invocation->report, &findings);
}

bool investigate_causes(Invocation *invocation, const Comparison *comparison, GError **error)
{
    invocation_flush(invocation);
    bool explain = !arguments_given(invocation->arguments, "no-explain");
    if (explain)
        json_ensure_array(invocation->report->document, "causes");
    g_autoptr(Outputs) outputs =
        explain && !interrupt_requested() ? compare_outputs(invocation, comparison) : NULL;
    if (explain && verdict_differs(&comparison->verdicts[1]))
        explain_difference(invocation, comparison, outputs);
    else
        layouts_report(invocation, comparison);
    return interrupt_check(error);
}
