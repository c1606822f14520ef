#include "cli/commands.h"

#include "cli/output.h"

extern const Command command_investigate, command_compare, command_diff, command_warmup,
    command_bisect, command_factors, command_pgo_check, command_pgo_record, command_pgo_repair,
    command_report, command_suite, command_history_add, command_history_changes,
    command_history_report, command_bundle, command_doctor;

const Command *const *commands_all(void)
{
    static const Command *const all[] = {
        &command_investigate,
        &command_compare,
        &command_diff,
        &command_warmup,
        &command_bisect,
        &command_factors,
        &command_pgo_check,
        &command_pgo_record,
        &command_pgo_repair,
        &command_report,
        &command_suite,
        &command_history_add,
        &command_history_changes,
        &command_history_report,
        &command_bundle,
        &command_doctor,
        NULL,
    };
    return all;
}

const Command *command_find(char *const *words, int *name_words)
{
    g_autofree char *two_words =
        words[0] && words[1] ? g_strjoin(" ", words[0], words[1], NULL) : NULL;
    for (const Command *const *command = commands_all(); *command; command++) {
        const char *name = (*command)->name;
        *name_words = strchr(name, ' ') ? 2 : 1;
        if (*name && g_strcmp0(name, *name_words == 2 ? two_words : words[0]) == 0)
            return *command;
    }
    *name_words = 0;
    return commands_all()[0];
}

const OptionGroup **command_groups(const Command *command)
{
    const OptionGroup **groups = g_new0(const OptionGroup *, G_N_ELEMENTS(command->groups) + 2);
    size_t count = 0;
    for (; count < G_N_ELEMENTS(command->groups) && command->groups[count]; count++)
        groups[count] = command->groups[count];
    groups[count] = &output_options;
    return groups;
}
