/* Call stacks from a copy of the stack and each file's unwind tables, so without frame pointers.
 * Code that has no tables, such as a JIT compiler's, is followed by its frame pointer. */
#pragma once

#include "profile/cpu.h"
#include "profile/space.h"

/* How much of a stack the samplers copy. */
#define UNWIND_STACK_BYTES (32 * 1024)

/* Appends at least one Place, innermost first. `stack` starts at the stack pointer.
 * Returns whether it reached the thread's first function. */
bool unwind(Space *space, const Registers *registers, const void *stack, size_t stack_size,
            GArray *places);
