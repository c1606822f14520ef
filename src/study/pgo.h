/* Instrumented builds for the profile doctor. They run in the current folder, not in a copy:
 * GCC's checksums cover the paths of sources and objects. */
#pragma once

#include "pgo/check.h"

/* The receiver's notes and manifest. Any of the sender's files that the build displaces, because
 * they lie among its objects, are put back. */
PgoSide *pgo_build_notes(const char *build, const PgoSide *sender, GError **error);

/* A fresh profile with its notes and manifest. */
PgoSide *pgo_record(const char *build, const char *train, GError **error);
