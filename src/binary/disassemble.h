/* Instructions as people read them. */
#pragma once

#include "binary/code.h"

/* One string for each of the Code's instructions; the array owns them. */
GPtrArray *code_disassemble(const Code *code);
