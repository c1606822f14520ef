/* -L and -P, read as hyperfine reads them. */
#include "cli/command.h"

#include <math.h>

enum { MAX_SCAN_VALUES = 1000 };

const OptionGroup parameter_options = {
    "Parameters",
    (const Option[]){
        {"parameter-list", 'L', OPTION_TEXT, "NAME V1,V2",
         "Replace {NAME} with each value in turn. \\, is a comma", .repeats = true},
        {"parameter-scan", 'P', OPTION_TEXT, "NAME MIN MAX",
         "Replace {NAME} with each number from MIN to MAX"},
        {"parameter-step-size", 'D', OPTION_NUMBER, "STEP", "The step of --parameter-scan", "1",
         1e-9, 1e15},
        {0},
    },
};

static void parameter_free(void *data)
{
    Parameter *parameter = data;
    g_free(parameter->name);
    g_strfreev(parameter->values);
    g_free(parameter);
}

static GStrv split_list(const char *list)
{
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    g_autoptr(GString) value = g_string_new(NULL);
    for (const char *c = list;; c++) {
        if (*c == '\\' && (c[1] == ',' || c[1] == '\\')) {
            g_string_append_c(value, *++c);
        } else if (*c && *c != ',') {
            g_string_append_c(value, *c);
        } else {
            g_strv_builder_add(values, value->str);
            g_string_truncate(value, 0);
            if (!*c)
                return g_strv_builder_end(values);
        }
    }
}

static int decimals_of(const char *number)
{
    const char *point = strchr(number, '.');
    return point ? (int)strspn(point + 1, "0123456789") : 0;
}

static bool scan_values(char *const *bounds, const Arguments *arguments, GStrv *values,
                        GError **error)
{
    double first, last, step = arguments_number(arguments, "parameter-step-size");
    if (!parse_number(bounds[0], &first) || !parse_number(bounds[1], &last) || first > last)
        return fail_usage(error, "--parameter-scan needs two rising numbers, not '%s' and '%s'",
                          bounds[0], bounds[1]);
    double steps = floor((last - first) / step + 1e-9);
    if (steps >= MAX_SCAN_VALUES)
        return fail_usage(error, "--parameter-scan has more than the limit of %d values",
                          MAX_SCAN_VALUES);
    int decimals =
        MAX(decimals_of(bounds[0]), decimals_of(arguments_text(arguments, "parameter-step-size")));
    *values = g_new0(char *, (size_t)steps + 2);
    for (int i = 0; i <= steps; i++)
        (*values)[i] = g_strdup_printf("%.*f", decimals, first + i * step);
    return true;
}

/* Takes `values`. */
static bool add_parameter(GPtrArray *parameters, const char *name, GStrv values, GError **error)
{
    Parameter *parameter = g_new(Parameter, 1);
    *parameter = (Parameter){g_strdup(name), values};
    g_ptr_array_add(parameters, parameter);
    for (guint i = 0; i + 1 < parameters->len; i++)
        if (g_str_equal(((Parameter *)parameters->pdata[i])->name, name))
            return fail_usage(error, "the parameter '%s' is given twice", name);
    return (*name && !strchr(name, '=')) || fail_usage(error, "'%s' cannot name a parameter", name);
}

static bool read_parameters(const Arguments *arguments, GPtrArray *parameters, GError **error)
{
    for (char **list = arguments_list(arguments, "parameter-list"); *list; list += 2)
        if (!add_parameter(parameters, list[0], split_list(list[1]), error))
            return false;
    char **scan = arguments_list(arguments, "parameter-scan");
    GStrv values;
    if (*scan)
        return scan_values(scan + 1, arguments, &values, error) &&
               add_parameter(parameters, scan[0], values, error);
    return !arguments_given(arguments, "parameter-step-size") ||
           fail_usage(error, "--parameter-step-size needs --parameter-scan");
}

GPtrArray *invocation_parameters(const Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(parameter_free);
    return read_parameters(invocation->arguments, parameters, error) ? g_steal_pointer(&parameters)
                                                                     : NULL;
}
