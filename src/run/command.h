/* Untimed commands, such as git and builds. They share one launcher, so none outlives us. */
#pragma once

#include "model/subject.h"
#include "run/launcher.h"

/* As launcher_run(). */
bool command_try(const Launch *launch, LaunchResult *result, GError **error);

/* Fails unless the command exits with status 0. */
bool command_run(const Launch *launch, GError **error);

/* How the Subject asks to be run. Borrows from it. */
Launch launch_for_subject(const Subject *subject);
