#include "base/files.h"
#include "cli/bundles.h"
#include "explain/bundle.h"
#include "explain/results.h"
#include "report/render.h"
#include "report/stored.h"
#include "store/anonymise.h"
#include "store/programs.h"
#include "store/redact.h"

#include <sys/stat.h>

static const OptionGroup packing_options = {
    "Making a bundle",
    (const Option[]){
        {"output", 'o', OPTION_PATH, "FILE", "Write the bundle here, as a .tar.gz archive"},
        {"no-commands", 0, OPTION_FLAG, NULL, "Leave out every command line, and so the recipe"},
        {"profile", 0, OPTION_PATH, "DIR", "With --include profiles, the folder of the PGO profile",
         "profile"},
        {0},
    },
};

static const OptionGroup replay_options = {
    "Replaying a bundle",
    (const Option[]){
        {"replay", 0, OPTION_FLAG, NULL,
         "Show the bundle's commands and, after a yes, run them here"},
        {"yes", 0, OPTION_FLAG, NULL, "Do not ask"},
        {"env", 0, OPTION_TEXT, "NAME=VALUE", "Set a variable for the commands", .repeats = true},
        {0},
    },
};

static bool add_binaries(Bundle *bundle, json_object *programs, GError **error)
{
    guint before = bundle->members->len;
    for (size_t i = 0; i < json_length(programs); i++) {
        json_object *entry = json_at(programs, i);
        if (!program_is_own(entry))
            continue;
        const char *path = program_locate(entry, error);
        if (!path)
            return false;
        g_autofree char *side =
            g_strdup(json_get_text(entry, "side") ? json_get_text(entry, "side") : "side");
        g_autofree char *file = g_path_get_basename(path);
        g_autofree char *name = g_strdup_printf(
            "binaries/%s/%s", g_strcanon(side, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-=", '_'),
            file);
        g_autofree char *numbered = g_strdup_printf("%s.%zu", name, i);
        if (!bundle_add_file(bundle, g_hash_table_contains(bundle->by_name, name) ? numbered : name,
                             path, error))
            return false;
    }
    return bundle->members->len > before ||
           fail(error, "the result names no binaries to include, other than the system's own");
}

/* The folder may be a whole build tree, whose source must stay behind. */
static bool is_profile_file(const char *name)
{
    static const char *const endings[] = {".gcda", ".gcno", ".profraw", ".profdata",
                                          "whyslower-pgo.json"};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (g_str_has_suffix(name, endings[i]))
            return true;
    return false;
}

static bool add_profiles(Bundle *bundle, const char *folder, GError **error)
{
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        return fail(error, "there is no folder %s; name the PGO profile's with --profile", folder);
    g_autoptr(GPtrArray) files = tree_list(folder, error);
    guint before = bundle->members->len;
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *path = g_build_filename(folder, files->pdata[i], NULL);
        g_autofree char *name = g_build_filename("profiles", files->pdata[i], NULL);
        if (is_profile_file(name) && !bundle_add_file(bundle, name, path, error))
            return false;
    }
    return files && (bundle->members->len > before ||
                     fail(error, "%s holds no .gcda, .profraw or .profdata file", folder));
}

static GString *rendered(const Report *report, Renderer *render)
{
    GString *text = g_string_new(NULL);
    render(report, text);
    return text;
}

/* The result as an export with these Include bits would hold it. It shares parts with `saved`. */
static json_object *filter_result(json_object *saved, unsigned include, GError **error)
{
    g_autoptr(Report) report = report_new();
    report->include = include;
    explain_saved_result(report, saved);
    if (include & INCLUDE_DISASSEMBLY && !explain_measured_code(report, error))
        return NULL;
    json_object_object_add(report->document, "report", blocks_to_json(report));
    return json_object_get(report->document);
}

/* As JSON, and as Markdown for a reader who lacks whyslower. */
static bool add_result(Bundle *bundle, json_object *result, unsigned include, GError **error)
{
    g_autoptr(Report) report = report_new();
    report->include = include;
    explain_saved_result(report, result);
    g_autoptr(GBytes) json = g_string_free_to_bytes(rendered(report, render_json));
    explain_setting(report, result);
    g_autoptr(GBytes) page = g_string_free_to_bytes(rendered(report, render_markdown));
    return bundle_add(bundle, BUNDLE_RESULT, json, error) &&
           bundle_add(bundle, "report.md", page, error);
}

static bool same_file(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static bool make_bundle(Invocation *invocation, const char *path, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    unsigned include = invocation->report->include;
    if (same_file(path, invocation->operands[0]))
        return fail_usage(error, "the bundle would replace %s, which it is made from", path);
    g_autoptr(json_object) saved = saved_result_load(invocation->operands[0], error);
    g_autoptr(json_object) result =
        saved && file_check_writable(path, error) ? filter_result(saved, include, error) : NULL;
    if (!result)
        return false;
    g_autoptr(json_object) programs = NULL; /* with their paths */
    json_object_deep_copy(json_get(saved, "programs"), &programs, NULL);
    if (arguments_given(arguments, "no-commands"))
        result_drop_commands(result);
    result_anonymise(result);

    g_autoptr(Bundle) bundle = bundle_new();
    if (!add_result(bundle, result, include, error) ||
        (include & INCLUDE_BINARIES && !add_binaries(bundle, programs, error)) ||
        (include & INCLUDE_PROFILES &&
         !add_profiles(bundle, arguments_text(arguments, "profile"), error)))
        return false;
    g_autoptr(GBytes) packed = bundle_pack(bundle, error);
    if (!packed ||
        !file_export(path, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), error))
        return false;
    explain_packing(invocation->report, bundle, result, path, g_bytes_get_size(packed));
    return true;
}

static bool run_bundle(Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    const char *path = arguments_text(arguments, "output");
    bool replays = arguments_given(arguments, "replay");
    if (replays == (path != NULL))
        return fail_usage(
            error,
            "give -o FILE to make a bundle, or --replay to run one; `whyslower report` shows one");
    for (const Option *option = (replays ? packing_options : replay_options).options; option->name;
         option++)
        if (arguments_given(arguments, option->name))
            return fail_usage(error, "--%s does not go with %s", option->name,
                              replays ? "--replay" : "-o");
    if (arguments_given(arguments, "profile") && !(invocation->report->include & INCLUDE_PROFILES))
        return fail_usage(error, "--profile needs --include profiles");
    return replays ? replay_bundle(invocation, error) : make_bundle(invocation, path, error);
}

const Command command_bundle = {
    .name = "bundle",
    .operands = "RESULT",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Evidence that is safe to send",
    .description =
        "Packs a result saved with --export-json into one archive: the raw measurements, machine "
        "and toolchain facts, time by function, which functions changed, and the recipe. It holds "
        "no source, binary, disassembly or program output unless --include names them, and never "
        "the values of --env or the names of folders and hosts. It lists what went in.\n\n"
        "`whyslower report` shows a bundle, or compares two.",
    .examples = "whyslower bundle result.json -o evidence.tar.gz\n"
                "whyslower bundle result.json -o evidence.tar.gz --include disassembly,binaries\n"
                "whyslower bundle --replay evidence.tar.gz --export-json mine.json",
    .groups = {&packing_options, &replay_options},
    .run = run_bundle,
};
