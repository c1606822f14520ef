#include "explain/causes.h"

static void show_lines(Report *report, const char *const labels[2], const Outputs *outputs)
{
    const char *lines[2];
    for (guint side = 0; side < 2; side++)
        lines[side] = outputs->lines[side] ? outputs->lines[side] : "(the output has ended)";
    report_verbatim(report, "%s: %s\n%s: %s", labels[0], lines[0], labels[1], lines[1])->needs =
        INCLUDE_OUTPUT;
}

void explain_outputs(Report *report, const Comparison *comparison, const Outputs *outputs)
{
    static const char *const words[] = {"same", "differ", "vary"};
    const char *labels[2];
    for (guint side = 0; side < 2; side++)
        labels[side] = ((const Subject *)comparison->subjects->pdata[side])->label;
    json_set_text(report->document, "outputs", words[outputs->word]);

    if (outputs->exit_codes[0] != outputs->exit_codes[1])
        report_note(report,
                    "%s exits with status %d and %s with %d, so they may not do the same work.",
                    labels[0], outputs->exit_codes[0], labels[1], outputs->exit_codes[1]);
    if (outputs->word == OUTPUTS_DIFFER) {
        g_autofree char *where =
            outputs->binary ? g_strdup("") : g_strdup_printf(", first at line %u", outputs->line);
        report_note(report, "The outputs differ%s, so the sides may not do the same work.", where);
        if (!outputs->binary)
            show_lines(report, labels, outputs);
    } else if (outputs->word == OUTPUTS_VARY) {
        report_text(report, "The outputs differ, but only in lines that also vary from run to run.")
            ->tone = TONE_QUIET;
    }
}
