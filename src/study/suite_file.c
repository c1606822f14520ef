/* GKeyFile is not used: it gives no line numbers, and silently merges sections of one name. */
#include "study/suite_file.h"

#include "base/units.h"
#include "import/text.h"
#include <string.h>

#define TEXT_KEYS "run|args|results|metric|better|setup|cleanup|prepare|conclude|input|shell|env"
#define SUITE_KEYS "build|train"
#define NUMBER_KEYS "threshold|max-time|timeout"
#define FLAG_KEYS "harness|ignore-failure"
#define YES "true|yes|on|1"

static SuiteSection *section_new(const char *name, guint line)
{
    SuiteSection *section = g_new(SuiteSection, 1);
    *section = (SuiteSection){g_strdup(name), line,
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return section;
}

static void section_free(void *data)
{
    SuiteSection *section = data;
    g_free(section->name);
    g_hash_table_unref(section->settings);
    g_free(section);
}

void suite_file_free(SuiteFile *file)
{
    g_free(file->path);
    section_free(file->defaults);
    g_ptr_array_unref(file->benchmarks);
    g_free(file);
}

const char *suite_section_get(const SuiteSection *section, const char *key)
{
    return g_hash_table_lookup(section->settings, key);
}

bool suite_section_flag(const SuiteSection *section, const char *key)
{
    const char *value = suite_section_get(section, key);
    return value && text_is_one_of(value, YES);
}

/* "5", "5%", "2,5" or "30 s". */
static bool read_amount(const char *key, const char *text, double *value)
{
    g_autofree char *number = g_strdelimit(g_strdup(text), ",", '.');
    if (g_str_has_suffix(number, g_str_equal(key, "threshold") ? "%" : "s"))
        number[strlen(number) - 1] = 0;
    const char *comma = strchr(text, ',');
    bool may_be_thousands = comma && strspn(comma + 1, "0123456789") == 3;
    return parse_number(g_strchomp(number), value) && *value >= 0 && !may_be_thousands;
}

static bool check_setting(const char *key, const char *value, bool in_defaults, GError **error)
{
    double number;
    if (text_is_one_of(key, NUMBER_KEYS))
        return read_amount(key, value, &number) ||
               fail(error, "%s must be a number, 0 or more, not '%s'", key, value);
    if (text_is_one_of(key, FLAG_KEYS))
        return text_is_one_of(value, YES "|false|no|off|0") ||
               fail(error, "%s must be true or false, not '%s'", key, value);
    if (text_is_one_of(key, SUITE_KEYS))
        return in_defaults ||
               fail(error, "%s belongs under [suite], since each side is built once", key);
    if (!text_is_one_of(key, TEXT_KEYS)) {
        g_auto(GStrv) keys =
            g_strsplit(TEXT_KEYS "|" NUMBER_KEYS "|" FLAG_KEYS "|" SUITE_KEYS, "|", -1);
        g_autofree char *list = g_strjoinv(", ", keys);
        return fail(error, "unknown key '%s'; the keys are %s", key, list);
    }
    if (g_str_equal(key, "env") && (*value == '=' || !strchr(value, '=')))
        return fail(error, "env must be NAME=VALUE, not '%s'", value);
    if (g_str_equal(key, "better") && !text_is_one_of(value, "lower|higher"))
        return fail(error, "better must be lower or higher, not '%s'", value);
    return *value || g_str_equal(key, "args") || fail(error, "%s has no value", key);
}

static bool add_setting(SuiteFile *file, SuiteSection *section, char *line, GError **error)
{
    char *value = strchr(line, '=');
    if (!value)
        return fail(error, "expected [NAME] or KEY = VALUE, not '%.60s'", line);
    if (!section)
        return fail(error, "a setting needs a [NAME] or [suite] line above it");
    *value++ = 0;
    g_autofree char *key = g_strdelimit(g_ascii_strdown(g_strstrip(line), -1), "_", '-');
    if (!check_setting(key, g_strstrip(value), section == file->defaults, error))
        return false;
    const char *earlier = suite_section_get(section, key);
    if (earlier && !g_str_equal(key, "env"))
        return fail(error, "%s is set twice in [%s]", key, section->name);
    char *joined = earlier ? g_strconcat(earlier, "\n", value, NULL) : g_strdup(value);
    g_hash_table_insert(section->settings, g_steal_pointer(&key), joined);
    return true;
}

static SuiteSection *open_section(SuiteFile *file, GHashTable *names, char *line, guint number,
                                  GError **error)
{
    const char *problem = g_str_has_suffix(line, "]") ? NULL : "a section's name must end with ]";
    line[strlen(line) - 1] = 0;
    const char *name = problem ? "" : g_strstrip(line + 1);
    if (text_is_one_of(name, "suite"))
        return file->defaults;
    if (!problem && (!*name || g_hash_table_contains(names, name)))
        problem = "each benchmark needs a name of its own";
    if (problem) {
        (void)fail(error, "%s", problem);
        return NULL;
    }
    SuiteSection *section = section_new(name, number);
    g_ptr_array_add(file->benchmarks, section);
    g_hash_table_add(names, section->name);
    return section;
}

static bool parse_lines(SuiteFile *file, const char *text, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    SuiteSection *section = NULL;
    const char *end, *next;
    for (guint number = 1; *text; text = next, number++) {
        next = text_next_line(text, &end);
        g_autofree char *line = g_strstrip(g_strndup(text, end - text));
        if (strchr("#;", *line))
            continue;
        bool read = *line == '['
                        ? (section = open_section(file, names, line, number, error)) != NULL
                        : add_setting(file, section, line, error);
        if (!read) {
            g_prefix_error(error, "%s:%u: ", file->path, number);
            return false;
        }
    }
    return file->benchmarks->len ||
           fail(error, "%s lists no benchmark; give each a [NAME] line", file->path);
}

static SuiteFile *suite_file_new(const char *path)
{
    SuiteFile *file = g_new(SuiteFile, 1);
    *file = (SuiteFile){g_strdup(path), section_new("suite", 0),
                        g_ptr_array_new_with_free_func(section_free)};
    return file;
}

SuiteFile *suite_file_for_sides(void)
{
    SuiteFile *file = suite_file_new("the command line");
    g_ptr_array_add(file->benchmarks, section_new("", 1));
    return file;
}

void suite_file_override(SuiteFile *file, const char *key, const char *value)
{
    g_hash_table_insert(file->defaults->settings, g_strdup(key), g_strdup(value));
}

SuiteFile *suite_file_parse(const char *text, const char *path, GError **error)
{
    g_autoptr(SuiteFile) file = suite_file_new(path);
    return parse_lines(file, text, error) ? g_steal_pointer(&file) : NULL;
}

SuiteFile *suite_file_read(const char *path, GError **error)
{
    g_autofree char *text = text_load(path, error);
    return text ? suite_file_parse(text, path, error) : NULL;
}

/* Of two settings of one variable, the later wins. */
static void add_env(Recipe *recipe, const char *settings, bool last)
{
    g_auto(GStrv) added = g_strsplit(settings, "\n", -1);
    g_autoptr(GStrvBuilder) env = g_strv_builder_new();
    char **parts[] = {last ? recipe->env : added, last ? added : recipe->env};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        for (char **setting = parts[i]; setting && *setting; setting++)
            g_strv_builder_add(env, *setting);
    g_strfreev(recipe->env);
    recipe->env = g_strv_builder_end(env);
}

void suite_section_fill_recipe(const SuiteSection *section, Recipe *recipe, bool replace)
{
    const struct {
        const char *key;
        char **field;
    } texts[] = {
        {"build", &recipe->build},     {"train", &recipe->train},
        {"setup", &recipe->setup},     {"cleanup", &recipe->cleanup},
        {"prepare", &recipe->prepare}, {"conclude", &recipe->conclude},
        {"input", &recipe->input},     {"shell", &recipe->shell},
    };
    const char *value;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if ((value = suite_section_get(section, texts[i].key)) && (replace || !*texts[i].field)) {
            g_free(*texts[i].field);
            *texts[i].field = g_strdup(value);
        }
    }
    if ((value = suite_section_get(section, "env")))
        add_env(recipe, value, replace);
    if ((value = suite_section_get(section, "timeout")) && (replace || !recipe->timeout_s))
        read_amount("timeout", value, &recipe->timeout_s);
    if (suite_section_get(section, "ignore-failure") && (replace || !recipe->ignore_failure))
        recipe->ignore_failure = suite_section_flag(section, "ignore-failure");
}

double suite_section_number(const SuiteSection *section, const char *key, double otherwise)
{
    const char *text = suite_section_get(section, key);
    double value;
    return text && read_amount(key, text, &value) ? value : otherwise;
}
