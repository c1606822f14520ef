/* From operands and parameters to Subjects that are ready to run. */
#include "cli/command.h"

#include "cli/provenance.h"
#include "study/sides.h"

enum { MAX_SIDES = 1000 };

static bool count_sides(const Invocation *invocation, const GPtrArray *parameters, guint min_sides,
                        guint max_sides, guint *count, GError **error)
{
    double sides = invocation->operand_count;
    for (guint i = 0; i < parameters->len; i++)
        sides *= g_strv_length(((Parameter *)parameters->pdata[i])->values);
    if (sides < min_sides)
        return fail_usage(error, "there is nothing to compare with: give %s",
                          invocation->command->operands);
    if (invocation->operand_count > max_sides)
        return fail_usage(error,
                          "there are %u sides, but the limit is %u. Put each command in quotes; "
                          "`whyslower compare` takes more sides",
                          invocation->operand_count, max_sides);
    if (sides > MIN(max_sides, MAX_SIDES))
        return fail_usage(error, "there are %.0f sides, but the limit is %u", sides,
                          MIN(max_sides, MAX_SIDES));
    *count = sides;
    return true;
}

/* As in hyperfine, operands vary fastest, then the first parameter. */
static bool substitute(GPtrArray *recipes, const GPtrArray *parameters, guint operands,
                       GError **error)
{
    for (guint i = 0, period = operands; i < parameters->len; i++) {
        const Parameter *parameter = parameters->pdata[i];
        guint count = g_strv_length(parameter->values), uses = 0;
        for (guint side = 0; side < recipes->len; side++)
            uses += recipe_substitute(recipes->pdata[side], parameter->name,
                                      parameter->values[side / period % count]);
        if (uses == 0)
            return fail_usage(error, "{%s} is not used in any command", parameter->name);
        period *= count;
    }
    return true;
}

static GPtrArray *expand_recipes(const Invocation *invocation, guint min_sides, guint max_sides,
                                 GError **error)
{
    g_autoptr(GPtrArray) parameters = invocation_parameters(invocation, error);
    guint count;
    if (!parameters || !count_sides(invocation, parameters, min_sides, max_sides, &count, error))
        return NULL;
    g_autofree char **sides = g_new0(char *, count + 1);
    for (guint side = 0; side < count; side++)
        sides[side] = invocation->operands[side % invocation->operand_count];
    g_autoptr(GPtrArray) recipes = invocation_recipes(invocation, sides, error);
    if (!recipes || !substitute(recipes, parameters, invocation->operand_count, error))
        return NULL;
    return g_steal_pointer(&recipes);
}

/* "n=4" says more than "NEW3". */
static void label_by_parameters(const Invocation *invocation, const GPtrArray *subjects)
{
    for (guint side = 0; invocation->operand_count == 1 && side < subjects->len; side++) {
        Subject *subject = subjects->pdata[side];
        if (subject->recipe->parameters && !subject->recipe->name) {
            g_free(subject->label);
            subject->label = g_strjoinv(" ", subject->recipe->parameters);
        }
    }
}

bool invocation_with_sides(Invocation *invocation, guint min_sides, guint max_sides,
                           SidesWork *work, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    if (arguments_given(arguments, "run") && !arguments_given(arguments, "build"))
        return fail_usage(error,
                          "--run needs --build; if there is nothing to build, use --build true");
    g_autoptr(GPtrArray) recipes = expand_recipes(invocation, min_sides, max_sides, error);
    const Lab *lab = recipes ? invocation_lab(invocation, error) : NULL;
    g_autoptr(GPtrArray) subjects = lab ? sides_open(lab, recipes, error) : NULL;
    if (!subjects)
        return false;
    label_by_parameters(invocation, subjects);
    bool worked = work(invocation, lab, subjects, error);
    provenance_record_sides(invocation, lab, subjects);
    return sides_close(lab, subjects, worked ? error : NULL) && worked;
}
