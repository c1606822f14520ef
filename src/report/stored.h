/* A Report's blocks as JSON, so that a saved result shows again as it did. */
#pragma once

#include "report/report.h"

/* The blocks that may be exported, as the array that a JSON export holds under `report`. */
json_object *blocks_to_json(const Report *report);

/* Appends the blocks of such an array, passing over malformed ones. Leaves the document alone. */
void blocks_from_json(Report *report, json_object *blocks);
