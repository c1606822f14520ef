#include "cli/output.h"

#include "base/files.h"
#include "cli/terminal.h"

const OptionGroup output_options = {
    "Output",
    (const Option[]){
        {"json", 0, OPTION_FLAG, NULL,
         "Print the JSON document, and nothing else, on standard output"},
        {"export-json", 0, OPTION_PATH, "FILE",
         "Save the result; `whyslower report` shows it again"},
        {"export-csv", 0, OPTION_PATH, "FILE", "Write the main table as CSV"},
        {"export-markdown", 0, OPTION_PATH, "FILE", "Write the report as Markdown"},
        {"export-html", 0, OPTION_PATH, "FILE", "Write the report as one self-contained page"},
        {"export-asciidoc", 0, OPTION_PATH, "FILE", "Write the report as AsciiDoc"},
        {"export-orgmode", 0, OPTION_PATH, "FILE", "Write the report for Org mode"},
        {"export-junit", 0, OPTION_PATH, "FILE", "Write the verdicts as JUnit XML"},
        {"include", 0, OPTION_TEXT, "WHAT",
         "Let exports hold these, separated by commas: source, disassembly, output, profiles, "
         "binaries",
         .repeats = true},
        {"time-unit", 'u', OPTION_TEXT, "UNIT", "Show times in microsecond, millisecond or second"},
        {"style", 0, OPTION_TEXT, "STYLE",
         "auto, full (colour and progress), color, nocolor (progress only), basic (neither) or "
         "none (no report)",
         "auto", .choices = "auto|full|color|nocolor|basic|none"},
        {"help", 'h', OPTION_FLAG, NULL, "Show this help"},
        {0},
    },
};

typedef struct {
    const char *option;
    Renderer *render;
} Export;

static const Export exports[] = {
    {"export-json", render_json},         {"export-csv", render_csv},
    {"export-markdown", render_markdown}, {"export-html", render_html},
    {"export-asciidoc", render_asciidoc}, {"export-orgmode", render_orgmode},
    {"export-junit", render_junit},
};

static bool is_standard_output(const char *path)
{
    return g_strcmp0(path, "-") == 0;
}

static guint count_claims_on_standard_output(const Arguments *arguments)
{
    guint claims = arguments_given(arguments, "json");
    for (size_t i = 0; i < G_N_ELEMENTS(exports); i++)
        claims += is_standard_output(arguments_text(arguments, exports[i].option));
    return claims;
}

static bool read_includes(const Arguments *arguments, unsigned *include, GError **error)
{
    g_autofree char *list = g_strjoinv(",", arguments_list(arguments, "include"));
    g_auto(GStrv) words = g_strsplit(list, ",", -1);
    for (char **word = words; *word; word++) {
        size_t bit = 0;
        while (include_names[bit] && !g_str_equal(include_names[bit], *word))
            bit++;
        if (!include_names[bit])
            return fail_usage(
                error,
                "--include takes source, disassembly, output, profiles or binaries, not '%s'",
                *word);
        *include |= 1U << bit;
    }
    return true;
}

static bool check_export_paths(const Arguments *arguments, GError **error)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(exports); i++) {
        const char *path = arguments_text(arguments, exports[i].option);
        if (!path || is_standard_output(path))
            continue;
        if (!file_check_writable(path, error))
            return false;
        if (!g_str_has_prefix(path, "/dev/") &&
            !g_hash_table_add(taken, g_canonicalize_filename(path, NULL)))
            return fail_usage(error, "two exports would be written to %s", path);
    }
    return true;
}

static bool shows_command_output(const Arguments *arguments)
{
    return arguments_given(arguments, "show-output") ||
           g_strv_contains((const char *const *)arguments_list(arguments, "output"), "inherit");
}

bool output_begin(Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    const char *unit = arguments_text(arguments, "time-unit");
    if (unit && !unit_fix_time(unit))
        return fail_usage(error, "--time-unit takes microsecond, millisecond or second, not '%s'",
                          unit);
    guint claims = count_claims_on_standard_output(arguments);
    if (claims > 1)
        return fail_usage(error, "only one export can go to standard output");
    if (claims > 0 && !terminal_reserve_standard_output(error))
        return false;
    if (!shows_command_output(arguments))
        terminal_start_progress(arguments_text(arguments, "style"));
    return read_includes(arguments, &invocation->report->include, error) &&
           check_export_paths(arguments, error);
}

static bool print_new_blocks(Invocation *invocation, GError **error)
{
    const char *style = arguments_text(invocation->arguments, "style");
    if (count_claims_on_standard_output(invocation->arguments) > 0 || g_str_equal(style, "none"))
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    render_terminal(invocation->report, invocation->printed_blocks, terminal_style(style), text);
    if (!terminal_write(text, error))
        return false;
    invocation->printed_blocks = invocation->report->blocks->len;
    return true;
}

/* A failure here comes up again, and is reported, in output_end(). */
void invocation_flush(Invocation *invocation)
{
    print_new_blocks(invocation, NULL);
}

static bool write_export(const Report *report, Renderer *render, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    render(report, text);
    return is_standard_output(path) ? terminal_write(text, error)
                                    : file_export(path, text->str, text->len, error);
}

static void add_failure(GString *failures, GError **failure)
{
    g_string_append_printf(failures, "%s%s", failures->len ? "\n" : "", (*failure)->message);
    g_clear_error(failure);
}

bool output_end(Invocation *invocation, GError **error)
{
    const Report *report = invocation->report;
    g_autoptr(GString) failures = g_string_new(NULL);
    GError *failure = NULL;
    /* Files first: a reader that has stopped, such as a pager, must not hold them up. */
    for (size_t i = 0; i < G_N_ELEMENTS(exports); i++) {
        const char *path = arguments_text(invocation->arguments, exports[i].option);
        if (path && !write_export(report, exports[i].render, path, &failure))
            add_failure(failures, &failure);
    }
    if (arguments_given(invocation->arguments, "json")
            ? !write_export(report, render_json, "-", &failure)
            : !print_new_blocks(invocation, &failure))
        add_failure(failures, &failure);
    return failures->len == 0 || fail(error, "%s", failures->str);
}
