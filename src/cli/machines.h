#pragma once

#include "cli/command.h"

/* Runs the command once; or with several --via and no --jobs, once on each machine in turn. */
bool invocation_on_each_machine(Invocation *invocation, GError **error);
