/* Files carried inside the executable; see cmake/Embed.cmake. A NUL follows each. */
#pragma once

#include <stddef.h>

#define EMBEDDED_DECLARE(name) extern const char embedded_##name[], embedded_##name##_end[]
#define EMBEDDED_SIZE(name) ((size_t)(embedded_##name##_end - embedded_##name))
