/* Any bytes, read as a recording of iteration times, judged and drawn. */
#include "explain/warmup.h"
#include "report/render.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Random bytes rarely spell ten times in a row, so they also serve as the times themselves. */
static GString *as_times(const uint8_t *data, size_t size)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < size; i++) {
        if (data[i] >= 254)
            g_string_append(text, data[i] == 254 ? "# Fork: 1\n" : "# Benchmark: a.B.c\n");
        else
            g_string_append_printf(text, "Iteration 1: %u ms/op\n", data[i]);
    }
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const IterationFormat formats[] = {
        {0}, {"jmh"}, {"jmh"}, {"benchmarkdotnet"}, {"t=(.*)", "ms"}};
    if (size == 0)
        return 0;
    guint choice = data[0] % G_N_ELEMENTS(formats);
    g_autoptr(GString) text = choice == 1 ? as_times(data + 1, size - 1)
                                          : g_string_new_len((const char *)data + 1, size - 1);
    int fd = memfd_create("times", 0);
    g_assert_cmpint(write(fd, text->str, text->len), ==, text->len);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
    Lab lab = {.policy = policy_default()};
    g_autoptr(Warmup) warmup = warmup_from_files(
        &lab, (char *[]){path, data[0] & 128 ? path : NULL, NULL}, formats[choice], 0.03, NULL);
    close(fd);
    if (!warmup)
        return 0;
    g_autoptr(Report) report = report_new();
    explain_warmup(report, warmup);
    render_terminal(report, 0, (TerminalStyle){80}, g_string_truncate(text, 0));
    return 0;
}
