#include "study/layout_verdict.h"

#include "measure/apart.h"
#include "measure/judge.h"
#include "stats/summary.h"
#include <math.h>

/* Student's interval for a ratio of means, by the delta method (Cochran, "Sampling Techniques",
 * 1977, chapter 6). A single look needs no confidence sequence, which would be far wider. */
void layout_judge_once(const Dataset *across, const Policy *policy, Verdict *verdict)
{
    g_autoptr(GArray) before = dataset_block_means(across, 0, policy->metric);
    g_autoptr(GArray) after = dataset_block_means(across, 1, policy->metric);
    double *olds = (double *)before->data, *news = (double *)after->data;
    double base = summary_of(olds, before->len).mean;
    double ratio = summary_of(news, after->len).mean / base;
    for (guint i = 0; i < after->len; i++)
        news[i] = ratio + (news[i] - ratio * olds[i]) / base;
    Interval interval = mean_interval(news, after->len, policy->alpha / 2);
    if (!isfinite(interval.high))
        return;
    verdict->ratio = ratio;
    verdict->low = fmax(0, interval.low);
    verdict->high = interval.high;
    verdict->word = verdict_word_for(ratio, verdict->low, verdict->high, policy->threshold);
}

static bool differs_from_as_built(const LayoutStudy *study, const Verdict *reported,
                                  double threshold)
{
    const Verdict *built = &study->as_built, *across = &study->across;
    bool excluded = built->ratio > across->ratio ? reported->ratio > across->high
                                                 : reported->ratio < across->low;
    return excluded && verdicts_are_apart(built, across) &&
           fabs(log(built->ratio / across->ratio)) > threshold / 2;
}

static double surviving_part(const LayoutStudy *study)
{
    return CLAMP(log(study->across.ratio) / log(study->as_built.ratio), 0, 1);
}

void layout_apportion(LayoutStudy *study, const Verdict *reported, double threshold)
{
    study->layout_matters = differs_from_as_built(study, reported, threshold);
    study->code_share = study->layout_share = 0;
    if (!verdict_differs(reported))
        return;
    double surviving = surviving_part(study);
    bool slower = reported->word == VERDICT_SLOWER;
    if (slower ? study->across.low > 1 : study->across.high < 1)
        study->code_share =
            !study->layout_matters && surviving >= LAYOUT_MOST_OF_IT ? 1 : surviving;
    if (study->layout_matters)
        study->layout_share = 1 - surviving;
    /* A part too small for a verdict of its own is no cause beside the layout. */
    if (study->layout_matters && study->across.word == VERDICT_SAME) {
        study->code_share = 0;
        study->layout_share = 1;
    }
}
