#include "model/verdict.h"

Policy policy_default(void)
{
    return (Policy){
        .metric = METRIC_WALL,
        .threshold = 0.02,
        .alpha = 0.05,
        .max_time_s = 60,
        .warmup_runs = 1,
        .min_pairs = 6,
        .max_pairs = 1000000,
    };
}

VerdictWord verdict_word_for(double ratio, double low, double high, double threshold)
{
    if (low > 1 && ratio > 1 + threshold)
        return VERDICT_SLOWER;
    if (high < 1 && ratio < 1 - threshold)
        return VERDICT_FASTER;
    if (low >= 1 - threshold && high <= 1 + threshold)
        return VERDICT_SAME;
    return VERDICT_INCONCLUSIVE;
}

const char *verdict_word_name(VerdictWord word)
{
    static const char *const names[] = {
        [VERDICT_INCONCLUSIVE] = "inconclusive",
        [VERDICT_SAME] = "same",
        [VERDICT_SLOWER] = "slower",
        [VERDICT_FASTER] = "faster",
    };
    return names[word];
}

bool verdict_differs(const Verdict *verdict)
{
    return verdict->word == VERDICT_SLOWER || verdict->word == VERDICT_FASTER;
}
