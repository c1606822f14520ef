#include "base/interrupt.h"
#include "base/progress.h"
#include "cli/command.h"
#include "explain/diff.h"
#include "jit/readers.h"
#include "study/jit_binary.h"

#include <signal.h>
#include <stdio.h>

static const Option options[] = {
    {"show", .type = OPTION_TEXT, .values = "NAME", .repeats = true,
     .help = "Show this function side by side, instead of the summary"},
    {"function", .type = OPTION_TEXT, .values = "A B",
     .help = "Compare function A of OLD with function B of NEW, or of OLD if it is the only file"},
    {"all", 'a', OPTION_FLAG,
     .help = "List every function that is not identical, and every moved loop"},
    {"whole", .type = OPTION_FLAG, .help = "Show unchanged instructions too"},
    {"debug-dir", .type = OPTION_PATH, .values = "DIR", .repeats = true,
     .help = "Look for separate debug files here, before /usr/lib/debug"},
    {0},
};

static const OptionGroup diff_options = {"Comparing code", options};

static Binary *open_code(Report *report, const char *path, GError **error)
{
    char start[8] = {0};
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    bool is_jitdump = file && jitdump_recognise(start, fread(start, 1, sizeof start, file));
    if (file)
        fclose(file);
    if (!is_jitdump)
        return binary_open(path, error);
    g_autoptr(JitLog) log = jitdump_load(path, error);
    if (log && log->cut_off)
        report_note(report, "%s ends inside a record, and was read that far.", path);
    return log ? jit_binary_new(log, path, error) : NULL;
}

static bool compare_named(Report *report, BinaryDiff *diff, char **names, DiffDetail detail,
                          GError **error)
{
    const Function *functions[2];
    for (guint side = 0; side < 2; side++)
        if (!(functions[side] =
                  binary_find_function(binary_diff_side(diff, side), names[side], error)))
            return false;
    FunctionPair pair = binary_diff_compare(diff, functions[0], functions[1]);
    explain_function_pair(report, diff, &pair, detail);
    return true;
}

static bool show_named(Report *report, BinaryDiff *diff, const char *name, DiffDetail detail,
                       GError **error)
{
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    for (guint side = 0; side < 2; side++) {
        g_autoptr(GPtrArray) functions =
            binary_functions_named(binary_diff_side(diff, !side), name);
        for (guint i = 0; i < functions->len; i++) {
            const FunctionPair *pair = binary_diff_find(diff, functions->pdata[i]);
            if (g_hash_table_add(shown, (void *)pair))
                explain_function_pair(report, diff, pair, detail);
        }
        /* An address means something else in the other file. */
        if (functions->len && (g_str_has_prefix(name, "0x") || g_str_has_prefix(name, "sub_")))
            break;
    }
    return g_hash_table_size(shown) || binary_find_function(binary_diff_side(diff, 1), name, error);
}

static bool diff_files(Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    char **pair = arguments_list(arguments, "function"),
         **shown = arguments_list(arguments, "show");
    DiffDetail detail = {arguments_given(arguments, "all"), arguments_given(arguments, "whole")};
    if (invocation->operand_count == 1 && !*pair)
        return fail_usage(error, "give two files, or one with --function A B");
    binary_set_debug_folders(arguments_list(arguments, "debug-dir"));

    progress_show("Reading the code");
    g_autoptr(Binary) before = open_code(invocation->report, invocation->operands[0], error);
    g_autoptr(Binary) after = NULL;
    if (!before || (invocation->operand_count == 2 &&
                    !(after = open_code(invocation->report, invocation->operands[1], error))))
        return false;
    g_autoptr(BinaryDiff) diff = binary_diff_new(before, after ? after : before, error);
    if (!diff || (*pair && !compare_named(invocation->report, diff, pair, detail, error)))
        return false;
    if (!*pair && !*shown)
        explain_diff(invocation->report, diff, detail);
    for (; *shown; shown++)
        if (!show_named(invocation->report, diff, *shown, detail, error))
            return false;
    return true;
}

/* Half a comparison is worth nothing and leaves nothing behind, so a signal may end it at once. */
static bool run_diff(Invocation *invocation, GError **error)
{
    static const int signals[] = {SIGINT, SIGTERM};
    struct sigaction kept[G_N_ELEMENTS(signals)];
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        if (sigaction(signals[i], NULL, &kept[i]) == 0 && kept[i].sa_handler != SIG_IGN)
            signal(signals[i], SIG_DFL);
    bool done = interrupt_check(error) && diff_files(invocation, error);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &kept[i], NULL);
    return done;
}

const Command command_diff = {
    .name = "diff",
    .operands = "OLD [NEW]",
    .min_operands = 1,
    .max_operands = 2,
    .summary = "Which functions' machine code really changed",
    .description =
        "Compares two ELF executables, shared libraries or object files for x86-64 or AArch64, or "
        "two jitdump files. Addresses are compared by what they point to, so each function is "
        "identical, moved, changed, added or removed. Where sameness cannot be shown, a function "
        "counts as changed and is marked unsure. Initial values, constructors and the loader's "
        "settings are compared too.\n\n"
        "A function is named by its symbol, its demangled name, FILE:NAME or 0xADDRESS.",
    .examples = "whyslower diff old/app new/app\n"
                "whyslower diff --show parse_row old/app new/app\n"
                "whyslower diff --function sum_fast sum_slow app",
    .groups = {&diff_options},
    .run = run_diff,
};
