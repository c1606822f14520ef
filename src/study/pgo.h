/* Instrumented builds for the profile doctor. They run in the current folder, not in a copy:
 * GCC's checksums cover the paths of sources and objects. */
#pragma once

#include "pgo/check.h"

/* The receiver's notes and manifest. `profile` is the sender's folder, which may be the one that
 * holds the build's objects. */
PgoSide *pgo_build_notes(const char *build, const char *profile, GError **error);

/* A fresh profile with its notes and manifest. */
PgoSide *pgo_record(const char *build, const char *train, GError **error);
