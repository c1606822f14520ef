#pragma once

/* Runs and times the command of a FRAME_RUN payload, and answers with FRAME_ENDED. */
void job_run(char *payload);
