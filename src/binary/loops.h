/* How a function's loops lie against the lines in which a processor fetches code. */
#pragma once

#include "binary/binary.h"

/* From the target of a backward branch to the end of that branch. */
typedef struct {
    uint64_t address, size;
    bool innermost;
} Loop;

/* Of Loop, by address. Functions with the same code have the same loops in the same order. */
GArray *function_loops(const Function *function);

/* How many aligned lines of `line_size` bytes it touches. */
guint loop_lines(const Loop *loop, guint line_size);

/* Whether they touch different numbers of 32- or 64-byte lines. */
bool loops_lie_differently(const Loop *before, const Loop *after);
