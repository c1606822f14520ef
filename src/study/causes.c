#include "study/causes.h"

#include "base/progress.h"
#include "study/core_share.h"
#include "study/ledger.h"
#include "study/outputs.h"
#include <math.h>

/* The chance of error goes in quarters: one to the timed runs' split, one to the profiled runs'
 * total, one to the looks on the way together, and one to the last look. */
enum { FIRST_LOOK_PAIRS = 4, MIN_PAIRS = 6, MAX_CORE_TRIES = 5 };
static const double first_look_s = 0.2, look_growth = 1.5, least_look_growth = 1.15;

/* The first cause is known well enough when its interval is at most this many times its size. */
static const double wanted_width = 1.5;

typedef struct {
    CauseStudy *study;
    CausesOptions options;
    const Lab *lab;
    Subject *const *subjects;
    Dataset *timed; /* the Comparison's runs, and ours */
    Schedule schedule;
    double timed_s, profiled_s;
    guint blocks, split_blocks; /* timed ones that we made, and how many `coarse` has seen */
    guint looks, next_look_pairs;
    CoreShare core_share;
    bool answered; /* by the latest look */
} Inquiry;

static double now_s(const Inquiry *inquiry)
{
    return inquiry->lab->sampler->now_s(inquiry->lab->sampler);
}

static guint profiled_pairs(const Inquiry *inquiry)
{
    return inquiry->study->profiling ? profiling_pairs(inquiry->study->profiling) : 0;
}

/* The time that other programs took is known only for runs of a single thread. */
static bool stolen_time_is_left_in(const Dataset *dataset)
{
    guint corrected = 0;
    for (guint i = 0; i < dataset->observations->len; i++)
        corrected += dataset_at(dataset, i)->stolen_s > 0;
    return 2 * corrected < dataset->observations->len;
}

static bool may_wait_for_a_core(const Inquiry *inquiry)
{
    const CoarseSplit *coarse = &inquiry->study->coarse;
    double computing = (coarse->cpu_s[1] - coarse->cpu_s[0]) / coarse->added.estimate;
    return inquiry->options.profile && coarse->cores <= 1 && computing > 0.03 &&
           coarse->wait.estimate / coarse->added.estimate > 0.2 &&
           stolen_time_is_left_in(inquiry->timed);
}

static CoarseSplit coarse_split(const Inquiry *inquiry)
{
    const Policy *policy = &inquiry->lab->policy;
    return attribute_coarsely(inquiry->timed, policy, core_share_value(&inquiry->core_share),
                              policy->alpha / 4);
}

static void split_timed_runs(Inquiry *inquiry)
{
    inquiry->study->coarse = coarse_split(inquiry);
    if (inquiry->core_share.tries < MAX_CORE_TRIES && may_wait_for_a_core(inquiry)) {
        core_share_try(&inquiry->core_share);
        inquiry->study->coarse = coarse_split(inquiry);
    }
    inquiry->study->timed_pairs = dataset_pairs(inquiry->timed);
    inquiry->split_blocks = inquiry->blocks;
}

/* A process that meets no tick has all its time booked as user time (cputime_adjust in Linux's
 * kernel/sched/cputime.c), although starting a program is mostly the kernel's work. */
bool causes_ticks_mislead(const CauseStudy *study)
{
    if (!study->profiling)
        return false;
    double added_programs =
        (double)profiling_programs(study->profiling, 1) - profiling_programs(study->profiling, 0);
    double added_cpu_s = study->coarse.cpu_s[1] - study->coarse.cpu_s[0];
    return added_programs * usual_tick_s / added_cpu_s > 0.5;
}

/* Ticks split user from system time coarsely, and samples do it finely. The ptrace sampler is left
 * out: it tends to catch a waking thread on its way out of the kernel. */
static void narrow_by_samples(CauseStudy *study, double alpha)
{
    const Profiling *profiling = study->profiling;
    if (profiling->profiler.kind != PROFILER_PERF)
        return;
    g_autoptr(GArray) before = dataset_block_means(profiling->dataset, 0, METRIC_CPU);
    g_autoptr(GArray) after = dataset_block_means(profiling->dataset, 1, METRIC_CPU);
    Paired cpu = {{(const double *)before->data, (const double *)after->data}, before->len};
    Interval kernel = attribute_unsampled(cpu, blame_totals(profiling->matching), alpha);
    CoarseSplit *coarse = &study->coarse;
    double scale = study->profile_scale / coarse->cores;
    /* What no sample saw looks like the kernel's, but may be the user's. */
    double blind_s[] = {profiling_blind_s(profiling, 0), profiling_blind_s(profiling, 1)};
    Interval user = study->blame->whole;
    user = interval_scaled((Interval){user.estimate, user.low - blind_s[0], user.high + blind_s[1]},
                           scale);
    kernel = interval_scaled(
        (Interval){kernel.estimate, kernel.low - blind_s[1], kernel.high + blind_s[0]}, scale);
    bool user_only = study->comparison->lab.policy.metric == METRIC_USER;
    bool replace = !user_only && causes_ticks_mislead(study);
    coarse->user = replace ? user : interval_overlap(coarse->user, user);
    if (!user_only)
        coarse->kernel = replace ? kernel : interval_overlap(coarse->kernel, kernel);
}

static void blame_profiles(Inquiry *inquiry, double alpha)
{
    CauseStudy *study = inquiry->study;
    const Dataset *profiled = study->profiling->dataset;
    const Verdict *verdict = &study->comparison->verdicts[1];
    study->profile_scale =
        (study->coarse.cpu_s[0] + study->coarse.cpu_s[1]) /
        (dataset_mean(profiled, 0, METRIC_CPU) + dataset_mean(profiled, 1, METRIC_CPU));
    Circumstances circumstances = {
        .difference_s = study->difference.estimate / study->profile_scale,
        .inputs_differ = inputs_differ(inquiry->subjects[0], inquiry->subjects[1]),
        .stale_placement = verdict->notes & VERDICT_STALE_PLACEMENT,
        .budget = {inquiry->lab->policy.alpha / 4, 0.8 * alpha},
    };
    matching_update(study->profiling->matching);
    study->blame = blame_functions(study->profiling->matching, &circumstances);
    narrow_by_samples(study, 0.2 * alpha);
}

static void analyse(Inquiry *inquiry, double alpha)
{
    CauseStudy *study = inquiry->study;
    g_clear_pointer(&study->blame, blame_free);
    split_timed_runs(inquiry);
    if (profiled_pairs(inquiry) >= 2)
        blame_profiles(inquiry, alpha);
    ledger_balance(study);
}

static double relative_width(Interval interval)
{
    return (interval.high - interval.low) / fabs(interval.estimate);
}

/* The share of the difference that no number of runs could find, in the ends of brief threads. */
static double blind_share(const CauseStudy *study)
{
    if (!study->blame)
        return 0;
    double blind_s = profiling_blind_s(study->profiling, study->difference.estimate > 0);
    return blind_s / study->coarse.cores / fabs(study->difference.estimate);
}

static bool is_explained(const CauseStudy *study)
{
    const Cause *first = study->causes->pdata[0];
    /* The sum of many functions is proven sooner than the few that may be behind it. */
    bool spread = !first->routine && first->reason != REASON_NONE;
    if (spread && study->blame->unproven_excess > 0.2)
        return false;
    return fabs(ledger_explained(study) - 1) <= 0.2 + blind_share(study) &&
           first->kind != CAUSE_UNKNOWN && relative_width(first->added) <= wanted_width;
}

/* Without profiles, all that can be learned of user-mode time is that it is that. */
static bool is_split(const CauseStudy *study)
{
    Interval user = study->coarse.user;
    double share = interval_excludes_zero(user) ? user.estimate / study->difference.estimate : 0;
    return is_explained(study) || (share > 0.2 && ledger_explained(study) + share >= 0.8);
}

static double share_of(const CauseStudy *study, Interval part)
{
    return part.estimate / study->difference.estimate;
}

static bool wants_profiles(const Inquiry *inquiry)
{
    const CauseStudy *study = inquiry->study;
    if (!inquiry->options.profile || inquiry->lab->policy.metric == METRIC_SYSTEM)
        return false;
    /* Waiting can follow from computing, on idle cores or on a busy machine. A sleep does not. */
    const CoarseSplit *coarse = &study->coarse;
    return study->profiling || coarse->cores > 1.1 || share_of(study, coarse->wait) < 0.85 ||
           (interval_excludes_zero(coarse->user) &&
            share_of(study, coarse->user) > smallest_cause_share);
}

/* 0 while the estimate is lost in its own noise. */
static double likely_share(const CauseStudy *study, Interval part)
{
    return fabs(part.estimate) > (part.high - part.low) / 4 ? share_of(study, part) : 0;
}

/* Whether one function leads, and only its interval is too wide. */
static bool waits_for_a_function(const CauseStudy *study)
{
    const Cause *first = study->causes->pdata[0];
    if (first->kind == CAUSE_UNKNOWN)
        return study->blame && study->blame->candidate;
    return first->reason != REASON_NONE && relative_width(first->added) > wanted_width;
}

/* Timed runs narrow the difference, the kernel's part and the waiting; profiled runs the rest. */
static bool timed_block_is_due(const Inquiry *inquiry)
{
    const CauseStudy *study = inquiry->study;
    double outside =
        likely_share(study, study->coarse.wait) + likely_share(study, study->coarse.kernel);
    double timed_per_profiled = outside > 0.7                 ? 2
                                : waits_for_a_function(study) ? 0.1
                                : outside > 0.3               ? 1
                                                              : 0.4;
    return inquiry->looks > 0 && inquiry->timed_s < timed_per_profiled * inquiry->profiled_s;
}

static bool measure_timed(Inquiry *inquiry, GError **error)
{
    double start_s = now_s(inquiry);
    bool measured = pairs_measure_block(inquiry->lab, inquiry->subjects, &inquiry->schedule,
                                        inquiry->timed, error);
    inquiry->timed_s += now_s(inquiry) - start_s;
    inquiry->blocks++;
    return measured;
}

static bool measure_profiled(Inquiry *inquiry, GError **error)
{
    CauseStudy *study = inquiry->study;
    double start_s = now_s(inquiry);
    if (!study->profiling)
        study->profiling =
            profiling_new(inquiry->lab, inquiry->subjects, inquiry->options.profiler,
                          MAX(study->coarse.cpu_s[0], study->coarse.cpu_s[1]), error);
    bool measured = study->profiling && profiling_add_pair(study->profiling, error);
    inquiry->profiled_s += now_s(inquiry) - start_s;
    return measured;
}

static void give_up(Inquiry *inquiry, const char *what, const GError *error)
{
    CauseStudy *study = inquiry->study;
    study->interrupted = error_is_interrupt(error);
    if (!study->interrupted && !study->obstacle)
        study->obstacle = g_strdup_printf("%s: %s", what, error->message);
}

/* The weights of all looks, however many, add up to 1 (Lan and DeMets, "Discrete sequential
 * boundaries for clinical trials", Biometrika, 1983). */
static double look_weight(guint look)
{
    return 3.0 / ((look + 3) * (look + 4));
}

static bool look_is_due(const Inquiry *inquiry)
{
    return profiled_pairs(inquiry) >= inquiry->next_look_pairs &&
           inquiry->profiled_s >= first_look_s;
}

/* Sooner if the first cause only needs a narrower interval, which goes with the root of the count.
 */
static guint pairs_at_next_look(const Inquiry *inquiry)
{
    const Cause *first = inquiry->study->causes->pdata[0];
    double needed = pow(relative_width(first->added) / wanted_width, 2);
    bool narrowing = first->kind != CAUSE_UNKNOWN && needed > 1;
    double growth = narrowing ? CLAMP(needed, least_look_growth, look_growth) : look_growth;
    return (guint)ceil(profiled_pairs(inquiry) * growth);
}

/* Each step returns whether to go on. */
static bool step_with_profiles(Inquiry *inquiry)
{
    g_autoptr(GError) error = NULL;
    bool timed = timed_block_is_due(inquiry);
    if (!(timed ? measure_timed(inquiry, &error) : measure_profiled(inquiry, &error))) {
        give_up(inquiry, timed ? "A further run failed" : "Profiling failed", error);
        inquiry->options.profile = false;
        return !timed && !inquiry->study->interrupted && profiled_pairs(inquiry) < 2;
    }
    if (profiled_pairs(inquiry) >= MIN_PAIRS &&
        inquiry->timed_s + inquiry->profiled_s >= inquiry->options.time_s)
        return false;
    if (!look_is_due(inquiry))
        return true;
    analyse(inquiry, inquiry->lab->policy.alpha / 4 * look_weight(inquiry->looks));
    inquiry->looks++;
    inquiry->next_look_pairs = pairs_at_next_look(inquiry);
    inquiry->answered = is_explained(inquiry->study);
    return !inquiry->answered;
}

static bool step_without_profiles(Inquiry *inquiry)
{
    if (is_split(inquiry->study) ||
        (inquiry->timed_s >= inquiry->options.time_s / 3 && inquiry->blocks >= MIN_PAIRS / 2))
        return false;
    g_autoptr(GError) error = NULL;
    if (!measure_timed(inquiry, &error)) {
        give_up(inquiry, "A further run failed", error);
        return false;
    }
    if (inquiry->blocks > 1.1 * inquiry->split_blocks)
        analyse(inquiry, 0);
    return true;
}

static void show_progress(const Inquiry *inquiry)
{
    const Cause *first = inquiry->study->causes->pdata[0];
    if (progress_due())
        progress_show("Looking for the causes: %u profiled and %u timed pairs%s%s",
                      profiled_pairs(inquiry), dataset_pairs(inquiry->timed),
                      first->routine ? "; so far " : "",
                      first->routine ? first->routine->name : "");
}

CauseStudy *cause_study_run(const Comparison *comparison, CausesOptions options)
{
    CauseStudy *study = g_new0(CauseStudy, 1);
    study->comparison = comparison;
    study->causes = g_ptr_array_new_with_free_func((GDestroyNotify)cause_free);

    g_autoptr(Dataset) timed = dataset_new(2);
    for (guint i = 0; i < comparison->dataset->observations->len; i++)
        dataset_add(timed, dataset_at(comparison->dataset, i));
    Inquiry inquiry = {study,
                       options,
                       &comparison->lab,
                       (Subject **)comparison->subjects->pdata,
                       timed,
                       comparison->schedule,
                       .next_look_pairs = FIRST_LOOK_PAIRS};
    analyse(&inquiry, 0);
    do
        show_progress(&inquiry);
    while (wants_profiles(&inquiry) ? step_with_profiles(&inquiry)
                                    : step_without_profiles(&inquiry));
    if (!inquiry.answered)
        analyse(&inquiry, comparison->lab.policy.alpha / 4);
    progress_clear();
    return study;
}

void cause_study_free(CauseStudy *study)
{
    g_ptr_array_unref(study->causes);
    g_clear_pointer(&study->blame, blame_free);
    g_clear_pointer(&study->profiling, profiling_free);
    g_free(study->obstacle);
    g_free(study);
}
