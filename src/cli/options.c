#include "cli/options.h"

#include "base/units.h"
#include <getopt.h>
#include <math.h>

/* getopt_long() returns a letter, or this plus the option's index. */
enum { FIRST_INDEX_CODE = 256 };

struct Arguments {
    GPtrArray *options; /* of const Option */
    GPtrArray *values;  /* for each option, a GPtrArray of words that ends with NULL */
    GStrv operands;
};

void arguments_free(Arguments *arguments)
{
    if (!arguments)
        return;
    g_ptr_array_unref(arguments->options);
    g_ptr_array_unref(arguments->values);
    g_strfreev(arguments->operands);
    g_free(arguments);
}

static Arguments *arguments_new(const OptionGroup *const *groups)
{
    Arguments *arguments = g_new0(Arguments, 1);
    arguments->options = g_ptr_array_new();
    arguments->values = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (; *groups; groups++) {
        for (const Option *option = (*groups)->options; option->name; option++) {
            GPtrArray *values = g_ptr_array_new();
            g_ptr_array_add(values, NULL);
            g_ptr_array_add(arguments->options, (void *)option);
            g_ptr_array_add(arguments->values, values);
        }
    }
    return arguments;
}

guint option_arity(const Option *option)
{
    if (option->type == OPTION_FLAG)
        return 0;
    guint words = 1;
    for (const char *c = option->values; *c; c++)
        words += *c == ' ';
    return words;
}

static bool check_number(const Option *option, const char *text, GError **error)
{
    g_autofree char *digits = g_strdup(text);
    if (g_str_equal(option->values, "PCT") && g_str_has_suffix(digits, "%"))
        digits[strlen(digits) - 1] = '\0';
    bool whole = option->type == OPTION_INTEGER;
    double max = option->max > option->min ? option->max : G_MAXINT32, value;
    if (parse_number(digits, &value) && value >= option->min && value <= max &&
        (!whole || value == floor(value)))
        return true;
    return fail_usage(error, "--%s takes a %snumber from %.15g to %.15g, not '%s'", option->name,
                      whole ? "whole " : "", option->min, max, text);
}

static bool check_value(const Option *option, const char *text, GError **error)
{
    if (option->type == OPTION_NUMBER || option->type == OPTION_INTEGER)
        return check_number(option, text, error);
    if (!option->choices)
        return true;
    g_auto(GStrv) choices = g_strsplit(option->choices, "|", -1);
    return g_strv_contains((const char *const *)choices, text) ||
           fail_usage(error, "--%s takes one of %s, not '%s'", option->name, option->choices, text);
}

static bool take_values(Arguments *arguments, guint index, int argc, char **argv, GError **error)
{
    const Option *option = arguments->options->pdata[index];
    GPtrArray *values = arguments->values->pdata[index];
    guint arity = option_arity(option);
    if (values->len > 1 && arity > 0 && !option->repeats)
        return fail_usage(error, "--%s is given twice", option->name);
    if (arity > 1 && optind + (int)arity - 1 > argc)
        return fail_usage(error, "--%s needs %s", option->name, option->values);
    for (guint word = 0; word < MAX(arity, 1); word++) {
        char *text = arity == 0 ? "" : word == 0 ? optarg : argv[optind++];
        if (arity > 0 && !check_value(option, text, error))
            return false;
        g_ptr_array_insert(values, values->len - 1, text);
    }
    return true;
}

static const Option *option_for_code(const Arguments *arguments, int code, guint *index)
{
    for (*index = 0; code && *index < arguments->options->len; ++*index) {
        const Option *option = arguments->options->pdata[*index];
        if (code == option->letter || code == FIRST_INDEX_CODE + (int)*index)
            return option;
    }
    return NULL;
}

static bool refuse_option(const Arguments *arguments, const char *word, GError **error)
{
    guint index;
    const Option *option = option_for_code(arguments, optopt, &index);
    if (!option && optopt)
        return fail_usage(error, "unknown option '-%c'", optopt);
    if (!option)
        return fail_usage(error, "unknown option '%s'", word);
    if (option->type == OPTION_FLAG)
        return fail_usage(error, "--%s takes no value", option->name);
    return fail_usage(error, "--%s needs %s", option->name, option->values);
}

static struct option *describe_for_getopt(const Arguments *arguments, GString *letters)
{
    struct option *table = g_new0(struct option, arguments->options->len + 1);
    for (guint i = 0; i < arguments->options->len; i++) {
        const Option *option = arguments->options->pdata[i];
        bool has_value = option->type != OPTION_FLAG;
        table[i] = (struct option){option->name, has_value, NULL, FIRST_INDEX_CODE + i};
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, has_value ? ":" : "");
    }
    return table;
}

/* getopt takes argv[0] for the program's name. */
static bool parse_words(Arguments *arguments, int argc, char **argv, GError **error)
{
    enum { OPERAND_CODE = 1 };
    g_autoptr(GString) letters = g_string_new("-"); /* operands come back in order */
    g_autofree struct option *table = describe_for_getopt(arguments, letters);
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    optind = opterr = 0;
    for (int code; (code = getopt_long(argc, argv, letters->str, table, NULL)) != -1;) {
        guint index;
        if (code == OPERAND_CODE)
            g_strv_builder_add(operands, optarg);
        else if (!option_for_code(arguments, code, &index))
            return refuse_option(arguments, argv[optind - 1], error);
        else if (!take_values(arguments, index, argc, argv, error))
            return false;
    }
    while (optind < argc)
        g_strv_builder_add(operands, argv[optind++]);
    arguments->operands = g_strv_builder_end(operands);
    return true;
}

Arguments *arguments_parse(const OptionGroup *const *groups, int argc, char **argv, GError **error)
{
    g_autoptr(Arguments) arguments = arguments_new(groups);
    g_autofree char **words = g_new0(char *, argc + 2);
    words[0] = "whyslower";
    memcpy(words + 1, argv, argc * sizeof *argv);
    return parse_words(arguments, argc + 1, words, error) ? g_steal_pointer(&arguments) : NULL;
}

static const Option *find(const Arguments *arguments, const char *name, guint *index)
{
    for (*index = 0; *index < arguments->options->len; ++*index) {
        const Option *option = arguments->options->pdata[*index];
        if (g_str_equal(option->name, name))
            return option;
    }
    return NULL;
}

char **arguments_list(const Arguments *arguments, const char *name)
{
    static char *none[] = {NULL};
    guint index;
    if (!find(arguments, name, &index))
        return none;
    return (char **)((GPtrArray *)arguments->values->pdata[index])->pdata;
}

bool arguments_given(const Arguments *arguments, const char *name)
{
    return arguments_list(arguments, name)[0];
}

const char *arguments_text(const Arguments *arguments, const char *name)
{
    guint index;
    const Option *option = find(arguments, name, &index);
    const char *given = arguments_list(arguments, name)[0];
    return given ? given : option ? option->fallback : NULL;
}

double arguments_number(const Arguments *arguments, const char *name)
{
    const char *text = arguments_text(arguments, name);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

char **arguments_operands(const Arguments *arguments)
{
    return arguments->operands;
}
