/* What unit tests share. */
#pragma once

#include "model/subject.h"

/* A Subject for a simulated Sampler, which can tell it by its label. */
Subject *fixture_subject(const char *label);
