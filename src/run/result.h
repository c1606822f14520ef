/* From the launcher's frames to a LaunchResult. */
#pragma once

#include "run/launcher.h"
#include "run/link.h"

/* For each captured stream. */
typedef struct {
    size_t bytes;
    bool overflowed;
} Room;

/* Takes in a frame of output, a path or the cost of placing. False for any other. */
bool launch_result_add(LaunchResult *result, Frame *frame, Room *room);

/* Takes in FRAME_ENDED. False if it is malformed. */
bool launch_result_end(LaunchResult *result, Frame *frame, RunReply *reply);
