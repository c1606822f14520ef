#include "cli/command.h"
#include "measure/lockstep.h"
#include "measure/machine.h"

const OptionGroup remote_options = {"Other machines", (const Option[]){{0}}};

const Lab *invocation_lab(Invocation *invocation, GError **error)
{
    if (invocation->lab.sampler)
        return &invocation->lab;
    Launcher *launcher = launcher_open(error);
    if (!launcher)
        return NULL;
    invocation->lab.sampler = sampler_new_real(launcher);
    if (invocation->lab.policy.lockstep)
        invocation->lab.sampler = sampler_new_lockstep(invocation->lab.sampler);
    json_set_integer(invocation->report->document, "seed", invocation->seed);
    json_object_object_add(invocation->report->document, "machine", machine_describe());
    return &invocation->lab;
}
