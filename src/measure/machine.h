#pragma once

#include "base/json.h"

/* Facts about this machine that bear on speed, for the JSON key `machine`: plain values, and none
 * that tells which machine or whose it is. */
json_object *machine_describe(void);
