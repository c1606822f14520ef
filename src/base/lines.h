/* Text, one line at a time. */
#pragma once

#include "base/cursor.h"
#include <glib.h>

/* Puts the next line in `line`, without its line end or trailing blanks. False at the end. */
bool lines_next(Cursor *text, GString *line);
