/* Commands that reach past the copy. Both sides would then time one program, and seem the same. */
#pragma once

#include "build/workspace.h"

/* Fails if the build compiled in the original, or the Subject starts a program that is not the
 * copy's own although the build made one. */
bool strays_check(const Workspace *workspace, const Subject *subject, GError **error);
