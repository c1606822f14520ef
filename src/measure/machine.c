#include "measure/machine.h"

#include <sys/utsname.h>

json_object *machine_describe(void)
{
    json_object *machine = json_object_new_object();
    struct utsname system;
    uname(&system);
    json_set_text(machine, "architecture", system.machine);
    json_set_text(machine, "kernel", system.release);
    json_set_integer(machine, "cpus", g_get_num_processors());
    return machine;
}
