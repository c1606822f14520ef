/* The shared libraries that a program finds through its own search path. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *path;
    bool by_origin; /* found relative to the program, so it may move along with it */
} OwnLibrary;

/* An OwnLibrary for each DT_NEEDED that lies on DT_RUNPATH or DT_RPATH; none unless it is ELF. */
GArray *own_libraries(const char *program);
