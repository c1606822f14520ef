/* The runtimes whose tiers we can name. */
#pragma once

#include "jit/log.h"

typedef enum {
    RUNTIME_DOTNET,
    RUNTIME_HOTSPOT,
    RUNTIME_NODE,
    RUNTIME_PYPY,
    RUNTIME_JULIA,
    RUNTIME_COUNT
} RuntimeKind;

typedef struct {
    RuntimeKind kind;
    const char *name;       /* ".NET" */
    const char *files;      /* a regular expression for the names of the files that give it away */
    const JitTier *initial; /* what runs a method before anything is logged for it */
    const JitTier *tiers;   /* ends with an empty one */
    guint promotion_calls;  /* a promotion may wait this many calls, however long they take */
} Runtime;

const Runtime *runtime_get(RuntimeKind kind);

/* From the files that a run mapped as code (ending with NULL; may be NULL). NULL if unknown. */
const Runtime *runtime_recognise(char *const *code_files);

/* The runtime that wrote most of the log's symbols, or NULL. */
const Runtime *runtime_of_log(const JitLog *log);

/* Names the methods and tiers of everything in the log. */
void runtime_name_log(const Runtime *runtime, JitLog *log);
