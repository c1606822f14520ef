/* When a gate against regressions may stop measuring a benchmark that has no verdict yet. */
#pragma once

#include "model/dataset.h"
#include "model/verdict.h"

/* Whether a slowdown beyond the threshold is ruled out. `policy` has the whole suite's alpha. */
bool is_cleared(const Dataset *dataset, const Policy *policy);
