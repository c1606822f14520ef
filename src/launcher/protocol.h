/* What whyslower and its launcher say to each other. Both come from one build, so structures
 * travel as they are. A frame is a FrameHeader, `size` bytes, and a newline, because transports
 * such as srun pass output on by lines. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { FRAME_MAX_SIZE = 4 << 20, CHANNEL_FD = 3, ERROR_TAIL_SIZE = 4096 };

typedef enum {
    /* To the launcher. */
    FRAME_RUN = 1, /* RunRequest; directory, input, output path, argv and env as C strings */
    FRAME_RELEASE, /* a held command may exec */
    FRAME_STOP,    /* end the running command, if there is one */
    FRAME_PLACE,   /* paths as C strings */
    /* From the launcher. */
    FRAME_HELD,      /* the pid, 32 bits */
    FRAME_OUTPUT,    /* some standard output */
    FRAME_CHANNEL,   /* some of what was written to CHANNEL_FD */
    FRAME_CODE_FILE, /* one path */
    FRAME_ENDED,     /* RunReply, then the end of standard error */
    FRAME_UNPLACED,  /* one path */
    FRAME_PLACED,    /* the nanoseconds that it took, 64 bits */
} FrameType;

typedef struct {
    uint32_t type;
    uint32_t size;
} FrameHeader;

typedef enum {
    OUTPUT_NULL,
    OUTPUT_PIPE,    /* read and dropped */
    OUTPUT_INHERIT, /* standard error too */
    OUTPUT_FILE,    /* to the output path */
    OUTPUT_LOG,     /* appended to the output path, standard error too */
    OUTPUT_CAPTURE, /* sent back */
} OutputMode;

typedef enum {
    RUN_HELD = 1 << 0,
    RUN_CHANNEL = 1 << 1,
    RUN_KEEP_LEFTOVERS = 1 << 2,
    RUN_LIST_CODE = 1 << 3,
} RunFlag;

typedef struct {
    uint64_t timeout_ns;
    uint32_t flags;
    uint32_t output;
    uint32_t argument_count;
    uint32_t env_count;
} RunRequest;

typedef enum { STEP_NONE, STEP_INPUT, STEP_OUTPUT, STEP_DIRECTORY, STEP_EXEC } StartStep;

/* Instructions, cycles, cache misses and branch misses. */
enum { COUNTER_COUNT = 4 };

typedef struct {
    uint32_t failed_step; /* a StartStep */
    int32_t failed_errno;
    int32_t wait_status;
    uint32_t timed_out;
    uint32_t suspended;
    uint32_t leftovers;
    int64_t wall_ns, user_ns, system_ns;
    int64_t stolen_ns;   /* negative where it cannot be told */
    int64_t unqueued_ns; /* the part of it that no run queue saw; negative if the command slept */
    int64_t peak_bytes, faults, switches;
    int64_t counters[COUNTER_COUNT]; /* negative where unavailable */
} RunReply;
