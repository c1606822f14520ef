#include "base/progress.h"
#include "cli/command.h"
#include "explain/doctor.h"

static const OptionGroup doctor_options = {
    "Measuring the noise",
    (const Option[]){
        {"threshold", 0, OPTION_NUMBER, "PCT", "The change to say the time for", "2", 0.01, 1000},
        {"time", 0, OPTION_NUMBER, "SECONDS", "How long to measure", "2", 0, 3600},
        {0},
    },
};

static bool run_doctor(Invocation *invocation, GError **error)
{
    const Lab *lab = invocation_lab(invocation, error);
    g_autoptr(Checkup) checkup = checkup_read("");
    progress_show("Measuring the noise");
    if (!lab || !checkup_measure(checkup, lab, invocation->operands[0],
                                 arguments_number(invocation->arguments, "time"), error))
        return false;
    explain_checkup(invocation->report, checkup, &lab->policy);
    return true;
}

const Command command_doctor = {
    .name = "doctor",
    .operands = "[COMMAND]",
    .max_operands = 1,
    .summary = "What on this machine disturbs timing, and the remedy",
    .description =
        "Checks the governor, turbo, SMT, steal time, CPU limits, load and profiler access, "
        "and times a small program against itself to say how long a change takes to see. "
        "With COMMAND, it times that instead. It changes nothing.",
    .examples = "whyslower doctor\n"
                "whyslower doctor --threshold 0.5 './bench input.txt'",
    .groups = {&doctor_options},
    .run = run_doctor,
};
