/* Writes a profile to a new folder. */
#pragma once

#include "pgo/check.h"

/* Fails unless `folder` is absent or empty, and can be made. Changes nothing. */
bool pgo_check_destination(const char *folder, GError **error);

/* The folder appears whole or not at all, and never replaces a file. */
bool pgo_side_save(const PgoSide *side, const char *folder, GError **error);
