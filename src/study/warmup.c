#include "study/warmup.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "jit/recorder.h"
#include "measure/judge.h"
#include "stats/summary.h"

#include <math.h>

enum { ADVISED_ITERATIONS = 200 };

static Warmup *warmup_empty(const Lab *lab, guint count, IterationFormat format)
{
    Warmup *warmup = g_new(Warmup, 1);
    *warmup = (Warmup){*lab,
                       format,
                       g_new0(WarmupSide, count),
                       count,
                       g_ptr_array_new_with_free_func((GDestroyNotify)curve_free),
                       g_array_new(false, true, sizeof(Contrast)),
                       g_ptr_array_new_with_free_func(g_free),
                       .dataset = dataset_new(count)};
    warmup->lab.policy.metric = METRIC_WALL;
    for (guint side = 0; side < count; side++)
        warmup->sides[side].outside_s = g_array_new(false, false, sizeof(double));
    return warmup;
}

void warmup_free(Warmup *warmup)
{
    if (!warmup)
        return;
    g_ptr_array_unref(warmup->curves);
    for (WarmupSide *side = warmup->sides; side < warmup->sides + warmup->side_count; side++) {
        g_free(side->name);
        g_clear_pointer(&side->subject, subject_unref);
        g_array_unref(side->outside_s);
        logged_run_free(side->logged);
        g_free(side->no_tiers);
    }
    g_free(warmup->sides);
    g_array_unref(warmup->contrasts);
    g_ptr_array_unref(warmup->notes);
    dataset_free(warmup->dataset);
    g_free(warmup);
}

/* With a NULL label, the side's first. */
static Curve *find_curve(const Warmup *warmup, guint side, const char *label)
{
    for (guint i = 0; i < warmup->curves->len; i++) {
        Curve *curve = warmup->curves->pdata[i];
        if (curve->side == side && (!label || g_str_equal(curve->label, label)))
            return curve;
    }
    return NULL;
}

const Curve *warmup_curve(const Warmup *warmup, guint side)
{
    return find_curve(warmup, side, NULL);
}

static int by_side(const void *a, const void *b)
{
    return (int)(*(Curve *const *)a)->side - (int)(*(Curve *const *)b)->side;
}

static bool check_laps(const GPtrArray *laps, const char *who, GError **error)
{
    guint longest = laps_longest(laps);
    if (longest < STEADY_MIN_ITERATIONS)
        return fail(error,
                    "%s has only %u iteration%s in a process, too few to tell a warm-up from a "
                    "steady state. Run at least %d; a JIT compiler may need %d or more.",
                    who, longest, plural(longest), STEADY_MIN_ITERATIONS, ADVISED_ITERATIONS);
    for (guint i = 0; i < laps->len; i++) {
        Times times = lap_times(laps->pdata[i]);
        if (times.count >= STEADY_MIN_ITERATIONS && times_median(times) == 0)
            return fail(error,
                        "most iteration times of %s are 0. Print more digits, or do more "
                        "work in each iteration.",
                        who);
    }
    return true;
}

/* Empties `laps`. Short ones, such as a line with the total, are dropped. */
static bool take_laps(Warmup *warmup, guint side, GPtrArray *laps, const char *who, GError **error)
{
    if (!check_laps(laps, who, error))
        return false;
    guint run = warmup->sides[side].runs++;
    for (guint i = 0; i < laps->len; i++) {
        Lap *lap = laps->pdata[i];
        if (lap->seconds->len < STEADY_MIN_ITERATIONS)
            continue;
        Curve *curve = find_curve(warmup, side, lap->label);
        if (!curve && warmup->curves->len == ITERATIONS_MAX_LABELS * warmup->side_count)
            return fail(error, "%s has more than %d labels; pick some with --pattern", who,
                        ITERATIONS_MAX_LABELS);
        if (!curve)
            g_ptr_array_add(warmup->curves, curve = curve_new(side, lap->label));
        warmup->iterations += lap->seconds->len;
        bool recorded = !warmup->sides[side].subject;
        curve_add(curve, g_steal_pointer(&laps->pdata[i]), recorded ? curve->laps->len : run);
    }
    return true;
}

/* From the first start to the last end, or without timestamps the sum. */
static double inside_s(const GPtrArray *laps)
{
    double sum = 0, first = INFINITY, last = 0;
    for (guint l = 0; l < laps->len; l++) {
        const Lap *lap = laps->pdata[l];
        for (guint i = 0; lap->details->len >= STEADY_MIN_ITERATIONS && i < lap->details->len;
             i++) {
            const Iteration *iteration = &g_array_index(lap->details, Iteration, i);
            sum += iteration->span_s;
            first = fmin(first, iteration->end_ns * 1e-9 - iteration->span_s);
            last = fmax(last, iteration->end_ns * 1e-9);
        }
    }
    return first > 0 ? last - first : sum;
}

static bool read_run(guint index, LaunchResult *result, void *data, GError **error)
{
    Warmup *warmup = data;
    WarmupSide *side = &warmup->sides[index];
    double wall_s = result->observation.values[METRIC_WALL];
    bool on_channel;
    g_autoptr(GPtrArray) laps = iterations_of_run(result->channel, result->output, &warmup->format,
                                                  wall_s, &on_channel, error);
    if (!laps) {
        g_prefix_error(error, "%s: ", side->name);
        return false;
    }
    if (laps->len == 0) {
        const GString *seen = on_channel ? result->channel : result->output;
        return iterations_missing(side->name, seen ? seen->str : "", &warmup->format, error);
    }
    double outside_s = fmax(0, wall_s - inside_s(laps));
    g_array_append_val(side->outside_s, outside_s);
    return take_laps(warmup, index, laps, side->name, error);
}

Warmup *warmup_new(const Lab *lab, Subject *const *subjects, guint count, IterationFormat format)
{
    Warmup *warmup = warmup_empty(lab, count, format);
    warmup->schedule = (Schedule){.reader = read_run, .reader_data = warmup};
    for (guint i = 0; i < count; i++) {
        WarmupSide *side = &warmup->sides[i];
        side->name = g_strdup(subjects[i]->label);
        side->subject = subject_copy(subjects[i]);
        subject_set_variable(side->subject, ITERATION_CHANNEL_VARIABLE, "%d", LAUNCH_CHANNEL_FD);
    }
    return warmup;
}

static void name_curves(Warmup *warmup)
{
    for (guint i = 0; i < warmup->curves->len; i++) {
        Curve *curve = warmup->curves->pdata[i];
        const char *side = warmup->sides[curve->side].name;
        const char *label = *curve->label ? curve->label : "(no label)";
        g_free(curve->name);
        if (warmup->curves->len == warmup->side_count)
            curve->name = g_strdup(side);
        else
            curve->name =
                warmup->side_count == 1 ? g_strdup(label) : g_strjoin(" ", side, label, NULL);
    }
}

/* NULL if it is unknown. */
static const Runtime *runtime_of(const Warmup *warmup, guint side)
{
    Sampler *sampler = warmup->lab.sampler;
    Subject *subject = warmup->sides[side].subject;
    if (!subject)
        return NULL;
    const Runtime *runtime = runtime_recognise(sampler->code_files(sampler, subject));
    return runtime ? runtime : runtime_recognise((char *[]){subject->argv[0], NULL});
}

/* A JIT compiler puts its code in fresh memory in every process, wherever its own files lie. */
static double allowance_of(const Warmup *warmup)
{
    guint last = warmup->side_count - 1;
    double allowance = judge_allowance(warmup->dataset, last, METRIC_WALL);
    bool matters = allowance > warmup->lab.policy.threshold / 4;
    return matters && !(runtime_of(warmup, 0) && runtime_of(warmup, last)) ? allowance : 0;
}

static void match_curves(Warmup *warmup)
{
    double allowance = allowance_of(warmup);
    g_array_set_size(warmup->contrasts, 0);
    bool by_label = warmup->side_count == 2 && warmup->curves->len > 2;
    for (guint i = 1; warmup->side_count <= 2 && i < warmup->curves->len; i++) {
        const Curve *curve = warmup->curves->pdata[i];
        Contrast contrast = {{find_curve(warmup, 0, by_label ? curve->label : NULL), curve},
                             allowance,
                             warmup->unpaired,
                             warmup->drift};
        if (contrast.curves[0] && contrast.curves[0] != curve)
            g_array_append_val(warmup->contrasts, contrast);
    }
}

static void judge_contrasts(Warmup *warmup)
{
    Policy policy = warmup->lab.policy;
    policy.alpha /= 2 * MAX(warmup->contrasts->len, 1); /* Bonferroni, over phases and labels */
    for (guint i = 0; i < warmup->contrasts->len; i++)
        contrast_judge(&g_array_index(warmup->contrasts, Contrast, i), &policy);
}

void warmup_judge(Warmup *warmup)
{
    if (warmup->judged_runs == warmup->sides[0].runs)
        return;
    warmup->judged_runs = warmup->sides[0].runs;
    g_ptr_array_sort(warmup->curves, by_side);
    for (guint i = 0; i < warmup->curves->len; i++)
        curve_classify(warmup->curves->pdata[i]);
    name_curves(warmup);
    match_curves(warmup);
    judge_contrasts(warmup);
}

Warmup *warmup_from_files(const Lab *lab, char *const *paths, IterationFormat format, double drift,
                          GError **error)
{
    g_autoptr(Warmup) warmup = warmup_empty(lab, g_strv_length((char **)paths), format);
    for (guint side = 0; paths[side]; side++) {
        warmup->sides[side].name = g_strdup(paths[1] ? side ? "NEW" : "OLD" : paths[side]);
        bool interleaved;
        g_autoptr(GPtrArray) laps =
            iterations_read(paths[side], &format, &interleaved, warmup->notes, error);
        if (!laps || !take_laps(warmup, side, laps, paths[side], error))
            return NULL;
        warmup->unpaired = side > 0 || !interleaved;
    }
    warmup->drift = drift;
    warmup->stop = STOP_RUNS;
    warmup_judge(warmup);
    return g_steal_pointer(&warmup);
}

static bool log_side(Warmup *warmup, guint index, GError **error)
{
    WarmupSide *side = &warmup->sides[index];
    const Runtime *runtime = runtime_of(warmup, index);
    if ((side->unknown_runtime = !runtime))
        return true;
    progress_show("Running %s with the compile log of %s", side->name, runtime->name);
    g_autoptr(GError) cause = NULL;
    side->logged =
        logged_run_new(&warmup->lab, runtime, side->subject, &warmup->format, true, &cause);
    progress_clear();
    if (!interrupt_check(error))
        return false;
    side->no_tiers = cause ? g_strdup(cause->message) : NULL;
    return true;
}

bool warmup_find_tiers(Warmup *warmup, GError **error)
{
    bool logged = true;
    for (guint side = 0; logged && side < warmup->side_count; side++)
        logged = log_side(warmup, side, error);
    for (guint i = 0; i < warmup->curves->len; i++) {
        Curve *curve = warmup->curves->pdata[i];
        if (warmup->sides[curve->side].logged)
            curve->methods = hot_methods_find(warmup->sides[curve->side].logged, curve);
    }
    judge_contrasts(warmup);
    return logged;
}
