#include "cli/provenance.h"

#include "store/programs.h"

bool option_is_replayable(const char *name)
{
    return !g_strv_contains((const char *[]){"env", "via", "send", "jobs", NULL}, name);
}

static void record_option(json_object *words, const Arguments *arguments, const Option *option)
{
    g_autofree char *name = g_strconcat("--", option->name, NULL);
    char **values = arguments_list(arguments, option->name);
    guint arity = option_arity(option);
    for (guint i = 0; values[i]; i++) {
        if (arity == 0 || i % arity == 0)
            json_object_array_add(words, json_text(name));
        if (arity > 0)
            json_object_array_add(words, json_text(values[i]));
    }
}

void provenance_record_recipe(Invocation *invocation)
{
    json_object *document = invocation->report->document;
    const Arguments *arguments = invocation->arguments;
    if (!invocation->lab.sampler && !arguments_given(arguments, "via"))
        return;
    json_object *recipe = json_ensure_object(document, "recipe");
    json_set_text(recipe, "version", WHYSLOWER_VERSION);
    json_set_text(recipe, "command", invocation->command->name);
    json_object *words = json_ensure_array(recipe, "options");
    for (const OptionGroup *const *group = invocation->command->groups; *group; group++)
        for (const Option *option = (*group)->options; option->name; option++)
            if (option_is_replayable(option->name))
                record_option(words, arguments, option);
    words = json_ensure_array(recipe, "operands");
    for (char **operand = invocation->operands; *operand; operand++)
        json_object_array_add(words, json_text(*operand));
    for (char **setting = arguments_list(arguments, "env"); *setting; setting++) {
        g_autofree char *name = g_strndup(*setting, strcspn(*setting, "="));
        json_object_array_add(json_ensure_array(recipe, "variables"), json_text(name));
    }
    if (arguments_given(arguments, "via"))
        json_set_bool(recipe, "remote", true);
}

void provenance_record_sides(Invocation *invocation, const Lab *lab, const GPtrArray *subjects)
{
    /* Another machine's paths mean nothing here. */
    if (arguments_given(invocation->arguments, "via") || !lab->sampler->code_files)
        return;
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        programs_record(invocation->report->document, subject->label,
                        lab->sampler->code_files(lab->sampler, subject));
    }
}
