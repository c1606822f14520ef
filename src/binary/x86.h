#pragma once

#include "binary/code.h"
#include <Zydis/Zydis.h>

/* Sets `info` and `operands`. Several times slower than finding an instruction's shape. */
bool x86_decode_operands(const Function *function, const Instruction *instruction,
                         ZydisDisassembledInstruction *full);
