#pragma once

#include "base/json.h"

/* Facts about this machine that bear on speed, for the JSON key `machine`. */
json_object *machine_describe(void);
