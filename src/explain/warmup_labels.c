/* Two functions in one process. */
#include "explain/warmup.h"

#include "explain/code.h"
#include "explain/verdict.h"

/* What the verdict means for two labels that run the same instructions. */
static const char *conclusion(const Contrast *contrast)
{
    if (verdict_differs(&contrast->steady))
        return " Their difference survives restarts, so it lies in their data, in what they "
               "call, or in where the runtime puts the code.";
    if (contrast->steady.word == VERDICT_SAME && !contrast->spread.apart)
        return " A difference that one process shows, and a restart removes, is that process's "
               "luck in where code and data lie in memory.";
    return "";
}

/* Returns whether the two end in the same instructions. */
static bool compare_code(Report *report, const Warmup *warmup, const Contrast *contrast,
                         const JitCode *const codes[2])
{
    const char *first = contrast->curves[0]->name, *second = contrast->curves[1]->name;
    if (codes[0] == codes[1]) {
        report_answer(report, TONE_PLAIN,
                      "%s and %s run one and the same compilation of `%s`, so only their data, "
                      "and what it calls, can differ.",
                      first, second, codes[0]->method);
        return true;
    }
    JitView views[] = {curve_view(warmup, contrast->curves[0]),
                       curve_view(warmup, contrast->curves[1])};
    g_autoptr(JitDiff) diff =
        codes[0]->bytes && codes[1]->bytes ? jit_diff_new(views[0], views[1]) : NULL;
    if (!diff) {
        report_text(
            report,
            "The compile log lacks the machine code of `%s` or `%s`, so it was not compared.",
            codes[0]->method, codes[1]->method);
        return false;
    }
    FunctionPair pair = jit_diff_compare(diff, codes[0], codes[1]);
    bool changed = pair.status == FUNCTION_CHANGED;
    json_set_text(document_add_function(report, &pair), "against", codes[0]->method);
    report_answer(report, TONE_PLAIN, "%s (`%s`) and %s (`%s`) %s%s.%s", first, codes[0]->method,
                  second, codes[1]->method,
                  pair.change == CHANGE_UNSURE ? "may or may not run the same machine code: "
                  : changed                    ? "run different machine code: "
                                               : "run the same machine code, at two addresses",
                  change_phrase(pair.change), changed ? "" : conclusion(contrast));
    if (changed)
        explain_jit_codes(report, diff, codes[0], codes[1]);
    else if (verdict_differs(&contrast->steady) || contrast->spread.apart)
        explain_loops(report, &pair);
    return !changed;
}

static void explain_luck(Report *report, const Contrast *contrast, const JitCode *same_code)
{
    bool is_cause = same_code && !verdict_differs(&contrast->steady);
    report_answer(report, TONE_WARNING,
                  "The difference between %s and %s is steady within a process, but changes "
                  "between processes, from %s to %s. %s, such as where code and data lie in "
                  "memory.",
                  contrast->curves[1]->name, contrast->curves[0]->name,
                  format_change(contrast->spread.low).text,
                  format_change(contrast->spread.high).text,
                  is_cause ? "The cause is not the code, but something that a restart changes"
                           : "What one process shows is partly its own luck");
    if (is_cause)
        document_add_cause(report, "placement", same_code->method, 1);
}

void explain_labels(Report *report, const Warmup *warmup, const Contrast *contrast)
{
    const JitCode *codes[2];
    bool mostly_there = true;
    for (guint i = 0; i < 2; i++) {
        const HotMethod *method = curve_late_method(contrast->curves[i]);
        codes[i] = method ? hot_method_last_stint(method)->code : NULL;
        mostly_there &= method && method->late_share > 0.5;
    }
    bool same = codes[0] && codes[1] && compare_code(report, warmup, contrast, codes);
    if (contrast->spread.apart)
        explain_luck(report, contrast, same && mostly_there ? codes[1] : NULL);
}
