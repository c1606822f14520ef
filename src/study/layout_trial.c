#include "study/layout_trial.h"

#include "base/progress.h"
#include "measure/judge.h"
#include "study/layout_spread.h"
#include "study/layout_verdict.h"
#include <math.h>

enum { BATCH = 4, FEWEST_LAYOUTS = 8, FEWEST_ROUNDS = 2, MOST_BLOCK_PAIRS = 16 };

/* With this many, it is unlikely that one side is slow in one layout of five and we saw none. */
enum { LAYOUTS_FOR_SAME = 24 };

typedef struct {
    LayoutStudy *study;
    const LayoutMaker *maker;
    Lab lab;
    Subject *sides[2];
    Verdict reported; /* the as-built verdict that is being explained */
    guint wanted;     /* layouts, or 0 */
    guint rounds, block_pairs;
    Dataset *as_built;
    Dataset *across; /* a block for each layout */
    GArray *layouts; /* of MeasuredLayout */
    double started_s;
} Trial;

/* One turn in a round. */
typedef struct {
    Subject *const *subjects;
    Dataset *runs;
} Turn;

static double elapsed_s(const Trial *trial)
{
    return trial->lab.sampler->now_s(trial->lab.sampler) - trial->started_s;
}

static void copy_as_built(Trial *trial, const Dataset *dataset, guint side)
{
    for (guint i = 0; i < dataset->observations->len; i++) {
        Observation run = *dataset_at(dataset, i);
        if (run.side != 0 && run.side != side)
            continue;
        run.side = run.side != 0;
        dataset_add(trial->as_built, &run);
    }
}

/* With a given number of layouts there is one look, so its size is fixed beforehand. */
static guint rounds_for_fixed_count(const Trial *trial, double pair_s)
{
    const Policy *policy = &trial->lab.policy;
    const Verdict *verdict = &trial->reported;
    double goal = fmax(fabs(log(verdict->ratio)) / 2, policy->threshold / 2);
    double pairs = verdict->pairs * pow(log(verdict->high / verdict->low) / 2 / goal, 2);
    pairs = fmin(fmin(pairs, policy->max_pairs), policy->max_time_s / 2 / pair_s);
    return fmax(FEWEST_ROUNDS, pairs / (trial->wanted * trial->block_pairs));
}

/* Two pairs in a block tell placement from noise, unless runs are too dear for that; very short
 * runs get more, since then it is the links that cost. */
static void plan(Trial *trial)
{
    const double worth_a_link_s = 0.04, share_of_budget = 1.0 / 160;
    double pair_s = dataset_mean(trial->as_built, 0, METRIC_WALL) +
                    dataset_mean(trial->as_built, 1, METRIC_WALL);
    trial->block_pairs = pair_s > trial->lab.policy.max_time_s * share_of_budget
                             ? 1
                             : CLAMP(worth_a_link_s / pair_s, 2, MOST_BLOCK_PAIRS);
    trial->block_pairs = MIN(trial->block_pairs, MAX(2, trial->lab.policy.max_pairs / 16));
    trial->rounds = trial->wanted ? rounds_for_fixed_count(trial, pair_s) : FEWEST_ROUNDS;
}

static double width(const Verdict *verdict)
{
    return log(verdict->high / verdict->low);
}

static void show_progress(const Trial *trial)
{
    const Verdict *across = &trial->study->across;
    if (!progress_due())
        return;
    if (isfinite(across->high) && across->samples > 0)
        progress_show("%u layouts, %.0f s: %s (%s to %s)", across->samples, elapsed_s(trial),
                      format_change(across->ratio).text, format_change(across->low).text,
                      format_change(across->high).text);
    else
        progress_show("%u layouts, %.0f s", across->samples, elapsed_s(trial));
}

static bool run_rounds(Trial *trial, Turn *turns, guint count, GError **error)
{
    for (guint round = 0; round < trial->rounds; round++) {
        gsl_ran_shuffle(trial->lab.rng, turns, count, sizeof *turns);
        for (guint i = 0; i < count; i++) {
            Schedule schedule = {.variant = turns[i].subjects[0]->layout_seed,
                                 .block_pairs = trial->block_pairs};
            show_progress(trial);
            if (!pairs_measure_block(&trial->lab, turns[i].subjects, &schedule, turns[i].runs,
                                     error))
                return false;
        }
    }
    return true;
}

static void keep_layout(Trial *trial, MeasuredLayout layout, guint first_as_built_block)
{
    for (guint side = 0; side < 2; side++)
        layout.as_built[side] =
            side_mean_from(trial->as_built, side, trial->study->metric, first_as_built_block);
    guint pairs = dataset_pairs(trial->across);
    for (guint i = 0; i < layout.runs->observations->len; i++) {
        Observation run = *dataset_at(layout.runs, i);
        run.block = trial->layouts->len;
        run.pair += pairs;
        run.stale_placement = false; /* each layout is a new file, in new memory */
        dataset_add(trial->across, &run);
    }
    g_array_append_val(trial->layouts, layout);
    g_array_append_val(trial->study->seeds, layout.seed);
}

/* In random order, since the order in which files are written decides which memory they get. */
static bool make_pair(Trial *trial, guint32 seed, Subject *pair[2], GError **error)
{
    guint first = gsl_rng_uniform_int(trial->lab.rng, 2);
    show_progress(trial);
    pair[first] = trial->maker->make(trial->maker->data, first, seed, error);
    pair[!first] = pair[first] ? trial->maker->make(trial->maker->data, !first, seed, error) : NULL;
    return pair[!first];
}

static bool measure_batch(Trial *trial, guint size, GError **error)
{
    MeasuredLayout layouts[BATCH];
    Subject *variants[BATCH][2] = {0};
    Turn turns[2 * BATCH];
    bool ok = true;
    for (guint i = 0; i < size; i++) {
        guint32 seed = 1 + gsl_rng_uniform_int(trial->lab.rng, G_MAXINT32);
        layouts[i] = (MeasuredLayout){seed, trial->layouts->len, dataset_new(2)};
        turns[i] = (Turn){variants[i], layouts[i].runs};
        ok = ok && make_pair(trial, seed, variants[i], error);
    }
    /* The two ratios are compared, so the less certain one gets more runs. */
    const LayoutStudy *study = trial->study;
    guint count = size + (width(&study->as_built) > width(&study->across) ? size - 1 : 1);
    count = MAX(count, size + 1);
    for (guint i = size; i < count; i++)
        turns[i] = (Turn){trial->sides, trial->as_built};
    guint first_block = dataset_blocks(trial->as_built);
    ok = ok && run_rounds(trial, turns, count, error);
    for (guint i = 0; i < size; i++) {
        subject_unref(variants[i][0]);
        subject_unref(variants[i][1]);
        if (trial->maker->drop)
            trial->maker->drop(trial->maker->data, layouts[i].seed);
        if (ok)
            keep_layout(trial, layouts[i], first_block);
        else
            dataset_free(layouts[i].runs);
    }
    return ok;
}

static void judge(Trial *trial)
{
    LayoutStudy *study = trial->study;
    const Policy *policy = &trial->lab.policy;
    study->as_built = judge_dataset(trial->as_built, 1, policy);
    study->across = judge_dataset(trial->across, 1, policy);
    if (trial->wanted && trial->layouts->len == trial->wanted)
        layout_judge_once(trial->across, policy, &study->across);
    layout_apportion(study, &trial->reported, policy->threshold);
}

static StopReason reason_to_stop(const Trial *trial)
{
    const LayoutStudy *study = trial->study;
    const Policy *policy = &trial->lab.policy;
    guint count = trial->layouts->len;
    if (trial->wanted || count < FEWEST_LAYOUTS)
        return trial->wanted && count >= trial->wanted ? STOP_RUNS : STOP_NOT_YET;
    bool explained =
        study->layout_matters || study->code_share == 1 || study->as_built.word == VERDICT_SAME;
    double spent = elapsed_s(trial) / policy->max_time_s;
    bool hasty = study->across.word == VERDICT_SAME && count < LAYOUTS_FOR_SAME && spent < 0.25;
    if (explained && study->across.settled && !hasty)
        return STOP_SETTLED;
    if (count >= policy->max_pairs)
        return STOP_RUNS;
    /* Once layout is known to be the cause, `same` is not waited for if it is far off. */
    bool far_off = spent > 0.25 && spent * judge_effort_left(&study->across, policy) > 0.5;
    return spent >= 1 || (far_off && study->layout_share > LAYOUT_MOST_OF_IT) ? STOP_TIME
                                                                              : STOP_NOT_YET;
}

static void summarise(Trial *trial)
{
    LayoutStudy *study = trial->study;
    const MeasuredLayout *layouts = (MeasuredLayout *)trial->layouts->data;
    study->spread = layout_spread(layouts, trial->layouts->len, study->metric);
    for (guint side = 0; side < 2; side++)
        study->values[side] = layout_values(layouts, trial->layouts->len, side, study->metric,
                                            &study->as_built_value[side]);
}

/* The fastest of many is flattered by luck, so only fresh runs say what it gains. Unasked, they are
 * spent only where even that flattered gain is beyond the threshold. */
static bool confirm_best(Trial *trial, GError **error)
{
    LayoutStudy *study = trial->study;
    const double *values = (double *)study->values[1]->data;
    guint best = 0;
    for (guint i = 1; i < study->values[1]->len; i++)
        best = values[i] < values[best] ? i : best;
    if (!trial->wanted &&
        values[best] > study->as_built_value[1] * (1 - trial->lab.policy.threshold))
        return true;
    guint32 seed = g_array_index(study->seeds, guint32, best);
    g_autoptr(Subject) variant = trial->maker->make(trial->maker->data, 1, seed, error);
    Lab lab = trial->lab;
    lab.policy.max_time_s /= 15;
    lab.policy.warmup_runs = 0;
    lab.policy.precision = 0;
    lab.policy.gate = false;
    progress_set_context("Confirming the best layout");
    g_autoptr(Comparison) fresh =
        variant ? compare_two(&lab, trial->sides[1], variant, error) : NULL;
    progress_set_context(NULL);
    if (fresh && fresh->stop != STOP_INTERRUPTED)
        study->best = (BestLayout){seed, fresh->verdicts[1]};
    return fresh;
}

static void take_failure(Trial *trial, const GError *cause)
{
    LayoutStudy *study = trial->study;
    if (error_is_interrupt(cause))
        study->stop = STOP_INTERRUPTED;
    if (trial->layouts->len == 0)
        study->obstacle = g_strdup(cause->message);
    else if (!error_is_interrupt(cause))
        g_ptr_array_add(study->notes,
                        g_strdup_printf("Varying layouts ended early: %s", cause->message));
}

static void measured_layout_clear(void *layout)
{
    dataset_free(((MeasuredLayout *)layout)->runs);
}

void layout_trial_run(LayoutStudy *study, const Comparison *as_built, guint side, guint layouts,
                      const LayoutMaker *maker)
{
    g_autoptr(Dataset) built = dataset_new(2), across = dataset_new(2);
    g_autoptr(GArray) measured = g_array_new(false, false, sizeof(MeasuredLayout));
    g_array_set_clear_func(measured, measured_layout_clear);
    Trial trial = {.study = study,
                   .maker = maker,
                   .lab = {maker->sampler, as_built->lab.rng, as_built->lab.policy},
                   .sides = {as_built->subjects->pdata[0], as_built->subjects->pdata[side]},
                   .reported = as_built->verdicts[side],
                   .wanted = layouts,
                   .as_built = built,
                   .across = across,
                   .layouts = measured,
                   .started_s = maker->sampler->now_s(maker->sampler)};
    copy_as_built(&trial, as_built->dataset, side);
    plan(&trial);
    study->across = judge_evidence(&(Evidence){0}, &trial.lab.policy);

    g_autoptr(GError) cause = NULL;
    while (!(study->stop = reason_to_stop(&trial)) &&
           measure_batch(&trial, layouts ? MIN(BATCH, layouts - measured->len) : BATCH, &cause))
        judge(&trial);
    if (measured->len > 0)
        summarise(&trial);
    if (cause || !confirm_best(&trial, &cause))
        take_failure(&trial, cause);
    progress_clear();
}
