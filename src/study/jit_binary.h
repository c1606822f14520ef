/* A JIT compiler's code, in the form that the code diff reads. */
#pragma once

#include "binary/binary.h"
#include "jit/log.h"

/* Each code with bytes becomes a Function, named by its title. NULL, with an error, if there is
 * none, or if they are for a processor that we cannot decode. */
Binary *jit_binary_new(const JitLog *log, const char *name, GError **error);

/* The Function for one of the log's codes, or NULL if it has no bytes. */
const Function *jit_binary_function(const Binary *binary, const JitLog *log, const JitCode *code);
