#include "explain/bundle.h"

#include "base/shell.h"
#include "explain/code.h"
#include "explain/results.h"
#include "store/programs.h"
#include "store/redact.h"

static void append_words(GString *line, json_object *words)
{
    for (size_t i = 0; i < json_length(words); i++) {
        const char *word = json_object_get_string(json_at(words, i));
        g_autofree char *quoted = shell_quote(word ? word : "");
        g_string_append_printf(line, " %s", quoted);
    }
}

char *recipe_command_line(json_object *document)
{
    json_object *recipe = json_get(document, "recipe");
    const char *command = json_get_text(recipe, "command");
    if (!command)
        return NULL;
    GString *line = g_string_new("whyslower");
    if (*command)
        g_string_append_printf(line, " %s", command);
    append_words(line, json_get(recipe, "options"));
    append_words(line, json_get(recipe, "operands"));
    return g_string_free(line, false);
}

static void explain_recipe(Report *report, json_object *document)
{
    g_autofree char *line = recipe_command_line(document);
    json_object *recipe = json_get(document, "recipe");
    if (!line)
        return;
    report_verbatim(report, "%s", line);
    g_autoptr(GString) names = g_string_new(NULL);
    append_words(names, json_get(recipe, "variables"));
    if (names->len)
        report_text(report, "It also set these with `--env`, whose values are left out:%s.",
                    names->str);
    if (json_get(recipe, "remote"))
        report_text(report, "It measured on another machine; `--via` is left out.");
}

static void explain_members(Report *report, const Bundle *bundle)
{
    enum { MOST_ROWS = 30 };
    Table *table = report_table(report, "lr", "File", "Size");
    size_t rest = 0;
    for (guint i = 0; i < bundle->members->len; i++) {
        const Member *member = bundle->members->pdata[i];
        json_object *entry = json_append_object(report->document, "files");
        json_set_text(entry, "name", member->name);
        json_set_integer(entry, "size", (gint64)member->size);
        if (i >= MOST_ROWS) {
            rest += member->size;
            continue;
        }
        table_cell(table, TONE_PLAIN, "%s", member->name);
        table_cell(table, TONE_PLAIN, "%s", format_bytes((double)member->size).text);
    }
    if (bundle->members->len > MOST_ROWS) {
        table_cell(table, TONE_QUIET, "and %u more, which --json lists",
                   bundle->members->len - MOST_ROWS);
        table_cell(table, TONE_QUIET, "%s", format_bytes((double)rest).text);
    }
}

void explain_setting(Report *report, json_object *document)
{
    g_autoptr(json_object) facts = result_facts(document);
    if (json_object_object_length(facts) == 0)
        return;
    report_heading(report, "Machine and toolchain");
    Table *table = report_table(report, "ll", "Fact", "Value");
    json_object_iter fact;
    json_object_object_foreachC(facts, fact)
    {
        table_cell(table, TONE_PLAIN, "%s", fact.key);
        table_cell(table, TONE_PLAIN, "%s", json_object_get_string(fact.val));
    }
}

bool explain_bundle(Report *report, const Bundle *bundle, const char *path, GError **error)
{
    if (!explain_saved_result(report, bundle->result))
        return fail(error, "%s holds no result that this whyslower can show", path);
    explain_setting(report, bundle->result);
    report_heading(report, "In the bundle");
    json_object_object_del(report->document, "files");
    explain_members(report, bundle);
    explain_recipe(report, bundle->result);
    if (json_get(bundle->result, "recipe"))
        report_text(report, "`whyslower bundle --replay %s` runs that here, after asking.", path);
    return true;
}

static void append_item(GString *list, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}

static unsigned kinds_held(const Bundle *bundle, json_object *document)
{
    unsigned held = 0;
    json_object *blocks = json_get(document, "report");
    for (size_t i = 0; i < json_length(blocks); i++) {
        json_object *rows = json_get(json_at(blocks, i), "rows");
        held |= json_object_get_int(json_get(json_at(blocks, i), "needs"));
        for (size_t k = 0; k < json_length(rows); k++)
            held |=
                g_strcmp0(json_get_text(json_at(rows, k), "kind"), "source") ? 0 : INCLUDE_SOURCE;
    }
    for (guint i = 0; i < bundle->members->len; i++) {
        const char *name = ((const Member *)bundle->members->pdata[i])->name;
        held |= g_str_has_prefix(name, "binaries/")   ? INCLUDE_BINARIES
                : g_str_has_prefix(name, "profiles/") ? INCLUDE_PROFILES
                                                      : 0;
    }
    return held;
}

static void explain_contents(Report *report, const Bundle *bundle, json_object *document)
{
    static const char *const parts[][2] = {{"results", "raw measurements"},
                                           {"comparisons", "verdicts"},
                                           {"machine", "machine facts"},
                                           {"programs", "toolchain facts"},
                                           {"split", "time by function"},
                                           {"functions", "which functions changed"},
                                           {"culprits", "commit hashes and titles"},
                                           {"recipe", "the recipe"}};
    static const char *const kinds[] = {"source lines", "disassembly", "program output",
                                        "PGO profiles", "binaries"};
    g_autoptr(GString) in = g_string_new(NULL), out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (json_get(document, parts[i][0]))
            append_item(in, parts[i][1]);
    unsigned held = kinds_held(bundle, document);
    for (size_t bit = 0; bit < G_N_ELEMENTS(kinds); bit++) {
        append_item(held >> bit & 1 ? in : out, kinds[bit]);
        if ((report->include & ~held) >> bit & 1)
            report_note(
                report,
                "The result has no %s to include; it must be saved with the same `--include`.",
                kinds[bit]);
    }
    append_item(out, "`--env` values, host names, the folders of absolute paths");
    report_text(report, "It holds: %s.", in->len ? in->str : "the report");
    report_text(report, "It does not hold: %s.", out->str);
    const char *environment = json_get_text(json_get(document, "machine"), "environment");
    if (environment)
        report_text(report, "Of the environment it holds only: `%s`.", environment);
}

void explain_packing(Report *report, const Bundle *bundle, json_object *document, const char *path,
                     size_t size)
{
    report_answer(report, TONE_GOOD, "Wrote %s (%s).", path, format_bytes((double)size).text);
    explain_members(report, bundle);
    explain_contents(report, bundle, document);
    g_autoptr(GPtrArray) commands = result_commands(document);
    g_autofree char *line = recipe_command_line(document);
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 0; i < commands->len; i++)
        if (!(line && strstr(line, commands->pdata[i])) &&
            !g_str_has_prefix(commands->pdata[i], "command "))
            g_string_append_printf(others, "%s%s", others->len ? "\n" : "",
                                   (char *)commands->pdata[i]);
    if (!line && !others->len)
        return;
    report_heading(report, "Command lines");
    report_text(report, "These are in the bundle. If one holds a token or a private name, make it "
                        "again with `--no-commands`.");
    explain_recipe(report, document);
    if (others->len)
        report_verbatim(report, "%s", others->str);
}

/* The functions that were blamed, or else those that changed. */
static GPtrArray *names_to_show(json_object *document)
{
    enum { MOST_FUNCTIONS = 5 };
    GPtrArray *names = g_ptr_array_new();
    json_object *causes = json_get(document, "causes"),
                *functions = json_get(document, "functions");
    for (size_t i = 0; i < json_length(causes) && names->len < MOST_FUNCTIONS; i++)
        if (json_get_text(json_at(causes, i), "subject"))
            g_ptr_array_add(names, (char *)json_get_text(json_at(causes, i), "subject"));
    for (size_t i = 0, blamed = names->len;
         !blamed && i < json_length(functions) && names->len < MOST_FUNCTIONS; i++)
        if (!g_strcmp0(json_get_text(json_at(functions, i), "status"), "changed") &&
            json_get_text(json_at(functions, i), "name"))
            g_ptr_array_add(names, (char *)json_get_text(json_at(functions, i), "name"));
    return names;
}

static bool show_from_files(Report *report, json_object *before, json_object *after,
                            const GPtrArray *names, GError **error)
{
    enum { MOST_ROWS = 2000 };
    const char *old_path = program_locate(before, error),
               *new_path = old_path ? program_locate(after, error) : NULL;
    g_autoptr(Binary) old = new_path ? binary_open(old_path, error) : NULL;
    g_autoptr(Binary) new = old ? binary_open(new_path, error) : NULL;
    g_autoptr(BinaryDiff) diff = new ? binary_diff_new(old, new, error) : NULL;
    for (guint i = 0; diff && i < binary_diff_size(diff); i++) {
        const FunctionPair *pair = binary_diff_at(diff, i);
        if (g_ptr_array_find_with_equal_func((GPtrArray *)names, function_pair_name(pair),
                                             g_str_equal, NULL))
            explain_code(report, diff, pair, (CodeView){.max_rows = MOST_ROWS, .whole = true});
    }
    return diff;
}

bool explain_measured_code(Report *report, GError **error)
{
    for (guint i = 0; i < report->blocks->len; i++)
        if (((const Block *)report->blocks->pdata[i])->kind == BLOCK_SIDE_BY_SIDE)
            return true;
    g_autoptr(GPtrArray) names = names_to_show(report->document);
    g_autoptr(GPtrArray) before = g_ptr_array_new(), after = g_ptr_array_new();
    json_object *programs = json_get(report->document, "programs");
    for (size_t i = 0; names->len && i < json_length(programs); i++) {
        json_object *entry = json_at(programs, i);
        bool is_old =
            !g_strcmp0(json_get_text(entry, "side"), json_get_text(json_at(programs, 0), "side"));
        if (program_is_own(entry))
            g_ptr_array_add(is_old ? before : after, entry);
    }
    for (guint i = 0; i < MIN(before->len, after->len); i++)
        if (!show_from_files(report, before->pdata[i], after->pdata[i], names, error))
            return false;
    return true;
}
