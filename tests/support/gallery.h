/* A Report with a block of every kind, for testing renderers. */
#pragma once

#include "report/report.h"

/* `name` stands wherever a user's text would. */
Report *gallery_report(const char *name);
