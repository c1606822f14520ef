/* Any text, through the importers, the verdicts and every renderer. */
#include "explain/benchmarks.h"
#include "explain/results.h"
#include "import/import.h"
#include "import/own.h"
#include "report/render.h"
#include "study/suite_file.h"
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    G_GNUC_UNUSED g_autoptr(SuiteFile) suite = suite_file_parse(text->str, "input", NULL);
    g_autoptr(json_object) saved = own_report_in(text->str);
    g_autoptr(GError) error = NULL;
    g_autoptr(BenchmarkSet) set =
        saved ? NULL : import_text(text->str, size, "/nonexistent/input", &error);
    g_assert((set != NULL) + (saved != NULL) + (error != NULL) == 1);
    if (error)
        return 0;

    g_autoptr(Report) report = report_new();
    Policy policy = policy_default();
    if (saved) {
        explain_saved_result(report, saved);
    } else {
        explain_results(report, set, "input", &policy, 0.03);
        explain_results_compared(report, (BenchmarkSet *[]){set, set}, (char *[]){"old", "new"},
                                 &policy, 0.03, NULL);
        document_benchmarks(report, set, NULL);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    render_terminal(report, 0, (TerminalStyle){.width = 80}, out);
    Renderer *const renderers[] = {render_json, render_csv, render_markdown, render_junit};
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++)
        renderers[i](report, out);
    return 0;
}
