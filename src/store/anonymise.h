/* Takes out of a saved result what shows where it was made, and by whom. */
#pragma once

#include "base/json.h"

/* What stands for a folder, before its number. */
#define HIDDEN_FOLDER "/FOLDER"

/* In every text, numbers replace the folders of absolute paths and the names of hosts, and the
 * user's name and commits' authors are dropped. The system's own folders stay. */
void result_anonymise(json_object *document);
