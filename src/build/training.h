/* The first pass of a profile-guided build. */
#pragma once

#include "build/workspace.h"

/* Builds with instrumentation and runs the Recipe's `train`, which must leave a profile. */
bool training_run(Workspace *workspace, GError **error);

/* Adds the flags that use the profile; none if there is no profile. */
void training_add_flags(const Workspace *workspace, GStrvBuilder *gcc, GStrvBuilder *clang);
