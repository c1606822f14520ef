#include "study/placement.h"

#include "base/progress.h"
#include "binary/diff.h"
#include "measure/apart.h"
#include <math.h>

static bool hold_same_code(const char *before_path, const char *after_path)
{
    g_autoptr(GMappedFile) first = g_mapped_file_new(before_path, false, NULL);
    g_autoptr(GMappedFile) second = g_mapped_file_new(after_path, false, NULL);
    if (!first || !second)
        return false;
    g_autoptr(GBytes) first_bytes = g_mapped_file_get_bytes(first);
    g_autoptr(GBytes) second_bytes = g_mapped_file_get_bytes(second);
    if (g_bytes_equal(first_bytes, second_bytes))
        return true;
    /* Two builds of one source differ a little, in paths and IDs. This also spares a large diff
     * before a verdict on files that really differ. */
    const gsize slack = 4096;
    gsize sizes[] = {g_bytes_get_size(first_bytes), g_bytes_get_size(second_bytes)};
    if (MAX(sizes[0], sizes[1]) - MIN(sizes[0], sizes[1]) > slack)
        return false;
    g_autoptr(Binary) before = binary_open(before_path, NULL);
    g_autoptr(Binary) after = before ? binary_open(after_path, NULL) : NULL;
    g_autoptr(BinaryDiff) diff = after ? binary_diff_new(before, after, NULL) : NULL;
    return diff && binary_diff_same_code(diff);
}

static GPtrArray *files_of_its_own(char *const *files, char *const *others)
{
    GPtrArray *own = g_ptr_array_new();
    for (; files && others && *files; files++)
        if (!g_strv_contains((const char *const *)others, *files))
            g_ptr_array_add(own, *files);
    return own;
}

static bool run_same_code(Sampler *sampler, Subject *before, Subject *after)
{
    char *const *first = sampler->code_files(sampler, before);
    char *const *second = sampler->code_files(sampler, after);
    g_autoptr(GPtrArray) olds = files_of_its_own(first, second);
    g_autoptr(GPtrArray) news = files_of_its_own(second, first);
    bool same = olds->len > 0 && olds->len == news->len;
    for (guint i = 0; same && i < olds->len; i++)
        same = hold_same_code(olds->pdata[i], news->pdata[i]);
    return same;
}

/* Short, except that slow programs need longer, since a few pairs show nothing. */
static Policy policy_for_look(Policy policy, double pair_s)
{
    const double look_s = 3, useful_pairs = 16;
    policy.max_time_s = fmin(fmax(look_s, useful_pairs * pair_s), policy.max_time_s / 4);
    policy.min_pairs = MIN(policy.min_pairs, policy_default().min_pairs);
    policy.warmup_runs--;
    policy.precision = 0;
    /* An interval that only just excludes no change could not be told from the fresh one. */
    policy.gate = true;
    return policy;
}

/* There is no second chance, so a difference that is in sight gets some more time. */
static bool run_look(Comparison *look, double longest_s, GError **error)
{
    Policy *policy = &look->lab.policy;
    bool measured = comparison_run(look, error);
    const Verdict *verdict = &look->verdicts[1];
    while (measured && look->stop == STOP_TIME && look->elapsed_s < longest_s &&
           fabs(log(verdict->ratio)) > policy->threshold) {
        policy->max_time_s = look->elapsed_s + 1;
        measured = comparison_run(look, error);
    }
    return measured;
}

bool placement_look(Comparison *comparison, Comparison **look, GError **error)
{
    *look = NULL;
    Lab lab = comparison->lab;
    if (!metric_info(lab.policy.metric)->feels_placement || lab.policy.warmup_runs == 0)
        return true;
    Subject *const *sides = (Subject *const *)comparison->subjects->pdata;
    Schedule schedule = comparison->schedule;
    schedule.as_they_lie = true;
    if (!pairs_measure_block(&lab, sides, &schedule, comparison->first_runs, error))
        return false;
    double pair_s = dataset_mean(comparison->first_runs, 0, METRIC_WALL) +
                    dataset_mean(comparison->first_runs, 1, METRIC_WALL);
    lab.policy = policy_for_look(lab.policy, pair_s);
    if (pair_s * lab.policy.min_pairs > 2 * lab.policy.max_time_s ||
        !run_same_code(lab.sampler, sides[0], sides[1]))
        return true;

    g_autoptr(Comparison) short_look = comparison_new(&lab, sides, 2);
    short_look->schedule.as_they_lie = true;
    progress_set_context("Looking at the files as they lie in memory");
    bool measured = run_look(short_look, comparison->lab.policy.max_time_s / 6, error);
    progress_set_context(NULL);
    if (measured)
        *look = g_steal_pointer(&short_look);
    return measured;
}

bool placement_is_cause(const Comparison *look, const Verdict *fresh)
{
    return look && verdict_differs(&look->verdicts[1]) && !verdict_differs(fresh) &&
           verdicts_are_apart(&look->verdicts[1], fresh);
}
