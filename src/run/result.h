/* From the launcher's frames to a LaunchResult. */
#pragma once

#include "run/launcher.h"
#include "run/link.h"

/* Takes in a frame of output, a path or the cost of placing. False for any other. */
bool launch_result_add(LaunchResult *result, Frame *frame);

/* Takes in FRAME_ENDED. False if it is malformed. */
bool launch_result_end(LaunchResult *result, Frame *frame, RunReply *reply);
