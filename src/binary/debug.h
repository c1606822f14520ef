/* Separate debug files, and DWARF. */
#pragma once

#include "binary/image.h"

/* Sets binary->debug_path. Returns the separate debug file, if `elf` lacks DWARF and has one. */
Elf *debug_file_find(Binary *binary, Elf *elf);

void debug_info_free(DebugInfo *debug);
