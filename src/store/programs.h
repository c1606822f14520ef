/* The JSON key `programs`: the files that each side ran as code, and what built them. */
#pragma once

#include "base/json.h"

/* `files` has the main program first. Of the others, the system's libraries are left out. */
void programs_record(json_object *document, const char *side, char *const *files);

/* Whether the entry's file is the side's own, and not one that the system installed. */
bool program_is_own(json_object *entry);

/* The entry's path, if the file there is still the one that was measured. */
const char *program_locate(json_object *entry, GError **error);
